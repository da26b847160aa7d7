// A program for ONNX Runtime's C++ wrapper: client AFFINE_MODEL CONTAINERS_MODEL ENDLESS_MODEL. It prints
// what it sees.

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

namespace {

template <class Items>
void show(const char* label, const Items& items) {
  std::cout << label << ':';
  for (const auto& item : items) std::cout << ' ' << item;
  std::cout << '\n';
}

template <class T>
void show_tensor(const char* label, const Ort::Value& value) {
  const T* const data = value.GetTensorData<T>();
  show(label, value.GetTensorTypeAndShapeInfo().GetShape());
  show(label, std::vector<T>(data, data + value.GetTensorTypeAndShapeInfo().GetElementCount()));
}

Ort::Value floats(const std::vector<std::int64_t>& shape, float fill) {
  Ort::Value value =
      Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size());
  std::fill_n(value.GetTensorMutableData<float>(), value.GetTensorTypeAndShapeInfo().GetElementCount(), fill);
  return value;
}

template <class Call>
void show_refusal(const char* label, Call call) {
  try {
    call();
    std::cout << label << " is accepted\n";
  } catch (const Ort::Exception&) {
    std::cout << label << " is refused\n";
  }
}

void show_metadata(const Ort::Session& session) {
  Ort::AllocatorWithDefaultOptions allocator;
  const Ort::ModelMetadata metadata = session.GetModelMetadata();
  show("metadata", std::array<std::string, 5>{metadata.GetProducerNameAllocated(allocator).get(),
                                              metadata.GetGraphNameAllocated(allocator).get(),
                                              metadata.GetDomainAllocated(allocator).get(),
                                              metadata.GetDescriptionAllocated(allocator).get(),
                                              metadata.GetGraphDescriptionAllocated(allocator).get()});
  std::vector<std::string> entries;
  for (const auto& key : metadata.GetCustomMetadataMapKeysAllocated(allocator))
    entries.push_back(key.get() + std::string("=") +
                      metadata.LookupCustomMetadataMapAllocated(key.get(), allocator).get());
  std::sort(entries.begin(), entries.end());
  show("entries", entries);
  std::cout << metadata.GetVersion() << ' '
            << (metadata.LookupCustomMetadataMapAllocated("none", allocator) == nullptr) << '\n';
  show("inputs", session.GetInputNames());
  show("outputs", session.GetOutputNames());
  std::cout << session.GetOverridableInitializerNameAllocated(0, allocator).get() << " has a default\n";
}

void use_buffers(Ort::Session& session) {
  const char* const input_name = "x";
  const char* const output_name = "y";
  Ort::Value x = floats({2, 3}, 1);
  Ort::Value y = floats({2, 3}, 0);
  x.At<float>({1, 2}) = 7;
  session.Run(Ort::RunOptions(), &input_name, &x, 1, &output_name, &y, 1);
  show_tensor<float>("into a buffer", y);
  Ort::Value wrong = floats({3, 3}, 0);
  show_refusal("a buffer of another shape",
               [&] { session.Run(Ort::RunOptions(), &input_name, &x, 1, &output_name, &wrong, 1); });

  Ort::IoBinding binding(session);
  binding.BindInput("x", x);
  binding.BindOutput("twice", Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault));
  binding.BindOutput("y", y);
  x.At<float>({0, 0}) = -1;
  session.Run(Ort::RunOptions(), binding);
  show("bound", binding.GetOutputNames());
  for (const Ort::Value& value : binding.GetOutputValues()) show_tensor<float>("bound", value);
  show_tensor<float>("its buffer", y);
}

void use_containers(Ort::Session& session) {
  Ort::AllocatorWithDefaultOptions allocator;
  const std::int64_t two = 2;
  const std::array<const char*, 2> words{"quiet", "words"};
  std::vector<Ort::Value> items;
  items.push_back(floats({2}, 5));
  std::vector<Ort::Value> inputs;
  inputs.push_back(Ort::Value::CreateTensor(allocator, &two, 1, ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING));
  inputs.push_back(Ort::Value::CreateSequence(items));
  inputs.push_back(floats({1, 2}, 0.5F));
  inputs[0].FillStringTensor(words.data(), words.size());
  const std::array<const char*, 3> input_names{"words", "list", "scores"};
  const std::array<const char*, 3> output_names{"loud", "longer", "tables"};
  const auto outputs =
      session.Run(Ort::RunOptions(), input_names.data(), inputs.data(), 3, output_names.data(), 3);

  std::string text(outputs[0].GetStringTensorDataLength(), ' ');
  std::array<std::size_t, 2> offsets{};
  outputs[0].GetStringTensorContent(text.data(), text.size(), offsets.data(), offsets.size());
  show((text + ' ' + outputs[0].GetStringTensorElement(1)).c_str(), offsets);
  for (int i = 0; i < static_cast<int>(outputs[1].GetCount()); ++i)
    show_tensor<float>("item", outputs[1].GetValue(i, allocator));
  const Ort::Value table = outputs[2].GetValue(0, allocator);
  show_tensor<std::int64_t>("keys", table.GetValue(0, allocator));
  show_tensor<float>("values", table.GetValue(1, allocator));
  const Ort::Value remade = Ort::Value::CreateMap(table.GetValue(0, allocator), table.GetValue(1, allocator));
  const Ort::TypeInfo declared = session.GetOutputTypeInfo(2);
  const Ort::TypeInfo item = declared.GetSequenceTypeInfo().GetSequenceElementType();
  show("types",
       std::array<int, 4>{declared.GetONNXType(), item.GetONNXType(), item.GetMapTypeInfo().GetMapKeyType(),
                          remade.GetTypeInfo().GetONNXType()});
  show_refusal("a string past the end", [&] { outputs[0].GetStringTensorElement(2); });
}

void cancel_a_run(Ort::Session& session) {
  Ort::RunOptions options;
  std::thread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    options.SetTerminate();
  });
  const char* const input_name = "x";
  const char* const output_name = "y";
  const Ort::Value x = floats({200, 200}, 0);
  show_refusal("a cancelled run", [&] { session.Run(options, &input_name, &x, 1, &output_name, 1); });
  canceller.join();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  Ort::ThreadingOptions threading;
  threading.SetGlobalIntraOpNumThreads(2);
  Ort::Env env(threading, ORT_LOGGING_LEVEL_FATAL, "client");
  env.DisableTelemetryEvents();
  Ort::SessionOptions options;
  options.DisablePerSessionThreads().DisableMemPattern().AddConfigEntry("session.intra_op.allow_spinning",
                                                                        "0");
  std::cout << options.Clone().GetConfigEntry("session.intra_op.allow_spinning") << '\n';

  std::ifstream file(argv[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  Ort::Session affine(env, bytes.data(), bytes.size(), options);
  show_metadata(affine);
  use_buffers(affine);
  Ort::Session containers(env, argv[2], options);
  use_containers(containers);
  Ort::Session endless(env, argv[3], options);
  cancel_a_run(endless);
}
