"""Methods that prove their tree optimal."""
