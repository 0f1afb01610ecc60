"""What labelled cases say about a council, and how far it may decide alone. All pure."""
