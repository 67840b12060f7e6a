-- Tells a node of an errand or an answer, whose bytes are already under a key that expires.

local MAX_INBOX = 8192

function operations.post(node, key)
  local refusal = not is_alive(node) and 'GONE' or
    call('LLEN', INBOX .. node) >= MAX_INBOX and 'SWAMPED'
  if refusal then
    call('DEL', key)
    return refuse(refusal)
  end
  -- A node that has been nudged reads on until its inbox is empty.
  if call('RPUSH', INBOX .. node, key) == 1 then
    call('PUBLISH', NUDGE .. node, 'read')
  end
  return 1
end
