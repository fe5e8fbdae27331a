"""`remnant doctor`: try each part as the service would, and say how to mend it. It changes nothing."""
