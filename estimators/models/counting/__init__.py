"""The sums over tables of counts that the discrete model needs."""
