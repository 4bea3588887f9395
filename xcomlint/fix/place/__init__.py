"""Where `xcom_storage.py` goes, and how each file imports it."""
