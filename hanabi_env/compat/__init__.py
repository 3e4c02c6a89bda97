"""The interfaces of the Hanabi Learning Environment, on our kernels."""
