"""OSDT: optimal sparse decision trees (the objective of Hu, Rudin and Seltzer, 2019)."""
