"""The routes that exist only with TAMIS_ACCOUNTS=true."""
