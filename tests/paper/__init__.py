"""The definitions of Crescenzi and Merialdo (2008), to make pages whose wrapper is known."""
