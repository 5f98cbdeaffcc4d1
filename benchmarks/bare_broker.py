"""The floor of the loop: the same four hops through three processes, in bare pyzmq, with nothing decoded or checked."""

import zmq


def broker(address: str) -> None:
    socket = zmq.Context().socket(zmq.ROUTER)
    socket.bind(address)
    other = {b"node": b"xapp", b"xapp": b"node"}
    while True:
        sender, frame = socket.recv(), socket.recv()
        socket.send(other[sender], zmq.SNDMORE)
        socket.send(frame)


def connect(address: str, name: bytes) -> "zmq.Socket[bytes]":
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
    socket.routing_id, socket.linger = name, 0
    socket.connect(address)
    return socket


def xapp(address: str, answer: bytes) -> None:
    socket = connect(address, b"xapp")
    while True:
        socket.recv()
        socket.send(answer)


def node(address: str) -> "zmq.Socket[bytes]":
    """A socket whose frames the xApp answers. The broker drops frames until the xApp has connected."""
    socket = connect(address, b"node")
    for _ in range(60):
        socket.send(b"")
        if socket.poll(500):
            while socket.poll(200):
                socket.recv()
            return socket
    raise TimeoutError("the bare broker does not answer")
