"""Export a tenant's log, and import one."""
