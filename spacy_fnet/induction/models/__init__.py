"""Models that predict a name's type from its context."""
