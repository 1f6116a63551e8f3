"""The referee protocol: generated gRPC code, and conversion to and from the engine."""
