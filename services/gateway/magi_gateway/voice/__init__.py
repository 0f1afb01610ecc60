"""Spoken questions and spoken answers. The libraries come with `magi-council[voice]`."""
