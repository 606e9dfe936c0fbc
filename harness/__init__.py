"""Real servers, made-up contents and the public data sets, shared by tests and benchmarks."""
