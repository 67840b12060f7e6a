-- Tells a node of an errand or an answer, whose bytes are under a key that expires.

local MAX_INBOX = 8192

-- Without `bytes`, the caller has set the key. With them it works on a full Redis too, where rooms
-- must still be closed.
function operations.post(node, key, bytes, life_ms)
  local refusal = not is_alive(node) and 'GONE' or
    call('LLEN', INBOX .. node) >= MAX_INBOX and 'SWAMPED'
  if refusal then
    call('DEL', key)
    return refuse(refusal)
  end
  if bytes then
    go_on_when_full()
    call('SET', key, bytes, 'PX', life_ms)
  end
  -- A node that has been nudged reads on until its inbox is empty.
  if call('RPUSH', INBOX .. node, key) == 1 then
    call('PUBLISH', NUDGE .. node, 'read')
  end
  return 1
end

function operations.may_answer(node, answer_key)
  return (is_alive(node) or call('EXISTS', answer_key) == 1) and 1 or refuse('GONE')
end
