"""Installs the extra Python libraries that an operator offers. `runtimes.library_sets` serves them."""
