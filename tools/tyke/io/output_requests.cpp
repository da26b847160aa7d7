#include <algorithm>
#include <map>

#include "npz.hpp"
#include "output_requests.hpp"
#include "tyke/io/npy.hpp"

namespace tyke::cli {

Status OutputRequests::add(const std::string& argument, const Graph& graph) {
  const std::string extension = extension_of(argument);
  if (extension != ".npy" && extension != ".npz" && extension != ".pb")
    return detail::fail_long(Code::bad_argument,
                             "--output takes NAME=FILE with a .npy, .npz or .pb file, not '{}'", argument);
  std::size_t equals = std::string::npos;  // after the longest name that the model has
  for (std::size_t end = argument.find('='); end != std::string::npos; end = argument.find('=', end + 1)) {
    const NodeArg* const value = graph.find_arg(std::string_view(argument).substr(0, end));
    if (value != nullptr &&
        (value->producer() != nullptr || value->initializer() != nullptr || value->is_graph_input()))
      equals = end;
  }
  if (equals != std::string::npos)
    return requests_.push_back({argument.substr(0, equals), argument.substr(equals + 1)}), Status();
  if (argument.find('=') != std::string::npos) {
    return detail::fail_long(Code::bad_argument,
                             "the model's main graph has no value '{}'; `tyke info` lists its outputs",
                             argument.substr(0, argument.find('=')));
  }
  if (extension != ".npz" && graph.outputs().size() != 1)
    return detail::fail_long(
        Code::bad_argument, "the model has {} outputs, so '{}' needs NAME= before it, or must be a .npz file",
        graph.outputs().size(), argument);
  for (const NodeArg* output : graph.outputs()) requests_.push_back({output->name(), argument});
  return {};
}

Result<OutputRequests> OutputRequests::apply(const std::vector<std::string>& arguments, Graph& graph,
                                             bool keep_others) {
  OutputRequests made;
  for (const std::string& argument : arguments) TYKE_TRY(made.add(argument, graph));
  if (!keep_others && !arguments.empty()) graph.set_outputs({});
  for (const Request& request : made.requests_) {
    if (!graph.arg(request.name).is_graph_output()) graph.add_output(request.name);
  }
  return made;
}

Status OutputRequests::add_files(const Session& session, const std::vector<Value>& outputs,
                                 OutputFiles& files) const {
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < outputs.size(); ++i) positions.emplace(session.outputs()[i]->name(), i);
  std::map<std::string, std::vector<NpzEntry>> archives;
  for (const auto& [name, path] : requests_) {
    const std::size_t position = positions.at(name);
    const Value& value = outputs[position];
    if (extension_of(path) == ".pb") {
      TYKE_TRY(add_value(files, value, path, *session.outputs()[position]));
    } else if (value.kind() != Value::Kind::tensor) {
      return detail::fail_long(Code::bad_argument, "'{}' is no tensor, so only a .pb file can hold it", name);
    } else if (extension_of(path) == ".npz") {
      archives[path].push_back({name, serialize_npy(value.tensor())});
    } else {
      TYKE_TRY(files.add(path, serialize_npy(value.tensor())));
    }
  }
  for (const auto& [path, entries] : archives) {
    TYKE_ASSIGN(const std::string bytes, serialize_npz(entries));
    TYKE_TRY(files.add(path, bytes));
  }
  return {};
}

}  // namespace tyke::cli
