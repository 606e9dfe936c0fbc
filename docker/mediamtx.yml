# The demo camera, at rtsp://camera:8554/yard inside the compose network.
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - user: any
    permissions: [{ action: read }]
  - user: any
    ips: [127.0.0.1]
    permissions: [{ action: publish }]
paths:
  yard:
    runOnInit: >-
      ffmpeg -v error -re -stream_loop -1 -i /data/samples/yard.mp4 -c copy
      -rtsp_transport tcp -f rtsp rtsp://127.0.0.1:$RTSP_PORT/$MTX_PATH
    runOnInitRestart: true
