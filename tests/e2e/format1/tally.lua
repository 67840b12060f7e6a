-- Counts messages in private, and says who sent the last.
function on_message(user)
  private.count = (private.count or 0) + 1
  public.last = user .. private.count
end
