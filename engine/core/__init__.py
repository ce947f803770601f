"""Every feature stands on these modules: jobs, errors, processes and safe writing."""
