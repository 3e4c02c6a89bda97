"""The device, the process group and the optimizer."""
