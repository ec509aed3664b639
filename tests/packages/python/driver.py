"""The installed wheel, behind the protocol of drivers.py."""

import json
import re
import sys

import deadeye
from deadeye import v1
from google.protobuf import json_format


def flat(weapon, numbers):
    weapon = deadeye.Weapon(**weapon)
    values = [float(number) for number in numbers.split()]
    shooter, target, walk = values[:3], values[3:6], values[6:]
    both = weapon.intercept(target, walk, shooter_position=shooter)
    rows = weapon.volley([target], [walk], shooter_positions=shooter, arc=v1.ARC_LATEST)
    shots = [[*shot.launch_velocity, shot.flight_time] for shot in (both.soonest, both.latest)]
    return [*shots, [*rows.launch_velocities[0], rows.flight_times[0]]]


def call(aim, rpc, request):
    method = getattr(aim, re.sub(r"(?<!^)(?=[A-Z])", "_", rpc).lower())
    response = method(json_format.ParseDict(request, getattr(v1, rpc + "Request")()))
    return json_format.MessageToDict(
        response, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


where, *options = sys.argv[1:]
with (
    deadeye.Remote(where, timeout=float(options[0]), token=options[1])
    if options
    else deadeye.Local(timeout=60)
) as aim:
    for line in sys.stdin:
        rpc, request, *numbers = line.split("\t")
        try:
            answer = (
                flat(json.loads(request), *numbers)
                if numbers
                else call(aim, rpc, json.loads(request))
            )
        except deadeye.Error as error:
            answer = {"code": error.code, "message": error.message}
        print(json.dumps(answer), flush=True)
