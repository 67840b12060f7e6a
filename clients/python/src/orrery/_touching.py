"""Keeps each contact's beginning and end paired across keyframes."""

from orrery.v1 import snapshot_pb2
from orrery.v1.snapshot_pb2 import Event, Snapshot

END_OF = {
    snapshot_pb2.EVENT_KIND_CONTACT_BEGAN: snapshot_pb2.EVENT_KIND_CONTACT_ENDED,
    snapshot_pb2.EVENT_KIND_SENSOR_ENTERED: snapshot_pb2.EVENT_KIND_SENSOR_LEFT,
}


def _pair(event: Event) -> tuple[int, int, int]:
    """The same for a beginning and its end, and for a contact whichever shape is named first."""
    end = END_OF.get(event.kind, event.kind)
    a, b = event.shape_a, event.shape_b
    return (end, b, a) if end == snapshot_pb2.EVENT_KIND_CONTACT_ENDED and b < a else (end, a, b)


class Touching:
    def __init__(self) -> None:
        self._open: dict[tuple[int, int, int], Event] = {}

    def events_of(self, snapshot: Snapshot) -> list[Event]:
        """Its own events and, for a keyframe, what has ended or begun unseen."""
        events = list(snapshot.events)
        for event in events:
            if event.kind in END_OF:
                self._open[_pair(event)] = event
            else:
                self._open.pop(_pair(event), None)
        if snapshot.keyframe:
            was, self._open = self._open, {_pair(event): event for event in snapshot.touching}
            events += [_end(was[pair], snapshot.tick) for pair in was if pair not in self._open]
            events += [event for pair, event in self._open.items() if pair not in was]
        return events


def _end(began: Event, tick: int) -> Event:
    return Event(
        tick=tick,
        kind=END_OF.get(began.kind),
        body_a=began.body_a,
        shape_a=began.shape_a,
        body_b=began.body_b,
        shape_b=began.shape_b,
    )
