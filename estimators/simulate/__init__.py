"""Networks whose directed information is known exactly."""
