"""The nightly, weekly and SpGEMM suites. They need only Python's standard library."""
