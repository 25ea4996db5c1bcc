"""Methods that find a good tree quickly, and prove nothing."""
