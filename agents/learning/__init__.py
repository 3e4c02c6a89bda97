"""Training. It needs torch, but for `settings`, `registry`, `errors` and `runtime.group`."""
