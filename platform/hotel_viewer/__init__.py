"""The replay viewer: frames from the engine, and the script that draws them. It needs no Django."""
