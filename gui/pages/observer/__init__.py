"""On this page a researcher designs and follows a reader study."""
