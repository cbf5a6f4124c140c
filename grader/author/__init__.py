"""Turns the reference and the marking into what students get: keys and stubs."""
