"""From a handoff to the vote, the reply or the finished task."""
