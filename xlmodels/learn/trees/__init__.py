"""What all tree learners share: where a threshold goes, and how nodes become boxes."""
