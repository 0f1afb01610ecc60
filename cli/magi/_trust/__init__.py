"""Measuring a council on labelled cases, and fitting a policy to what is found."""
