"""One module for each family of agents: where its sessions lie, how they read, and how it resumes them."""
