#!/bin/bash
# The health check. The image has no curl, and starting Python every two seconds would cost more than an xApp does.
set -eu
exec 3<>"/dev/tcp/127.0.0.1/$LEANRIC_PORT"
printf 'GET /ric/v1/health/ready HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
answer=$(cat <&3)
echo "${answer##*$'\n'}"
[[ $answer == HTTP/1.?\ 200* ]]
