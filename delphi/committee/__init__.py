"""Many views of one company: the debate, its diagnostics, and the investor panel."""
