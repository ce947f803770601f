"""The planner says how many lesions a study needs."""
