repo:
  namespace: longstride
  api: v2.0
