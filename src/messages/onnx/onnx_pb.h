#pragma once

// Stands in for ONNX's header of this name when the messages are generated for protobuf-lite.

#include "onnx/onnx-ml.pb.h"
