"""The built-in middleware. In an agent's file, `foo_bar` names the class FooBar in foo_bar.py."""
