#!/bin/sh
# Ends the Job unless it is the one that should take the backup for this runId.
# CAN_BACK_UP and LAST_RUN come from the ConfigMaps that earlier updates have left, so a new cluster has neither.
if [ "$BEFORE_UPDATE" = true ] && { [ -z "${CAN_BACK_UP:-}" ] || [ "${LAST_RUN:-}" = "$RUN" ]; }; then
  echo "No backup is due before this update."
  exit
fi
if [ "$BEFORE_UPDATE" = false ] && [ -n "${CAN_BACK_UP:-}" ]; then
  echo "No backup is due after this update."
  exit
fi
