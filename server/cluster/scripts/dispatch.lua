-- Runs the operation that was asked for.

-- Lua's stack is small. Only `sync` has more arguments, and it reads them from ARGV.
local MAX_NAMED_ARGUMENTS = 32

return operations[ARGV[1]](unpack(ARGV, 3, math.min(#ARGV, MAX_NAMED_ARGUMENTS)))
