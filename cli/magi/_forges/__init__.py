"""Pull requests on GitHub, GitLab and Gitea, behind one vocabulary."""
