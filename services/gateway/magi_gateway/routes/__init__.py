"""One module for each part of the API. A route only decodes and hands on."""
