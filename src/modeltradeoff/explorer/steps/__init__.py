"""The four steps. Each turns a page's address into the values that its template shows."""
