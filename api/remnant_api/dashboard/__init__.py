"""The dashboard: static files that call the public routes, and the sign-in that gives them a token."""
