// A C program for ONNX Runtime's interface: client AFFINE_MODEL. It prints what it sees.

#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

static const OrtApi* api;

static void must(OrtStatus* status) {
  if (status == NULL) return;
  fprintf(stderr, "%s\n", api->GetErrorMessage(status));
  exit(1);
}

static void show_code(const char* what, OrtStatus* status) {
  printf("%s: code %d\n", what, status != NULL ? (int)api->GetErrorCode(status) : 0);
  api->ReleaseStatus(status);
}

static void describe_input(OrtSession* session, OrtAllocator* allocator) {
  char* name;
  OrtTypeInfo* type;
  const OrtTensorTypeAndShapeInfo* tensor;
  ONNXTensorElementDataType element;
  int64_t extents[2];
  const char* symbols[2];
  must(api->SessionGetInputName(session, 0, allocator, &name));
  must(api->SessionGetInputTypeInfo(session, 0, &type));
  must(api->CastTypeInfoToTensorInfo(type, &tensor));
  must(api->GetTensorElementType(tensor, &element));
  must(api->GetDimensions(tensor, extents, 2));
  must(api->GetSymbolicDimensions(tensor, symbols, 2));
  printf("%s: type %d, %s=%d by %d\n", name, (int)element, symbols[0], (int)extents[0], (int)extents[1]);
  api->ReleaseTypeInfo(type);
  must(api->AllocatorFree(allocator, name));
}

int main(int argc, char** argv) {
  OrtEnv* env;
  OrtSessionOptions* options;
  OrtSession* session;
  OrtAllocator* allocator;
  OrtMemoryInfo* memory;
  OrtValue* input;
  OrtValue* output = NULL;
  float x[] = {0, 1, 2, 3, 4, 5};
  float* y;
  const int64_t shape[] = {2, 3};
  const char* input_name = "x";
  const char* output_name = "y";
  const char* wrong_name = "z";
  if (argc != 2) return 2;

  api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
  must(api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "client", &env));
  must(api->DisableTelemetryEvents(env));
  must(api->CreateSessionOptions(&options));
  must(api->SetIntraOpNumThreads(options, 2));
  show_code("no file", api->CreateSession(env, "missing.onnx", options, &session));
  show_code("no model", api->CreateSessionFromArray(env, "<html>", 6, options, &session));
  must(api->CreateSession(env, argv[1], options, &session));
  api->ReleaseSessionOptions(options);
  must(api->GetAllocatorWithDefaultOptions(&allocator));
  describe_input(session, allocator);

  must(api->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory));
  show_code("short data", api->CreateTensorWithDataAsOrtValue(memory, x, 8, shape, 2,
                                                              ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &input));
  must(api->CreateTensorWithDataAsOrtValue(memory, x, sizeof x, shape, 2, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
                                           &input));
  show_code("no such input", api->Run(session, NULL, &wrong_name, (const OrtValue* const*)&input, 1,
                                      &output_name, 1, &output));
  show_code("no such output",
            api->Run(session, NULL, &input_name, (const OrtValue* const*)&input, 1, &wrong_name, 1, &output));
  must(api->Run(session, NULL, &input_name, (const OrtValue* const*)&input, 1, &output_name, 1, &output));
  api->ReleaseValue(input);
  api->ReleaseSession(session);
  must(api->GetTensorMutableData(output, (void**)&y));
  for (int i = 0; i < 6; ++i) printf("%g ", y[i]);

  api->ReleaseValue(output);
  api->ReleaseMemoryInfo(memory);
  api->ReleaseEnv(env);
  return 0;
}
