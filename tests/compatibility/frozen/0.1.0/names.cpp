// Every public header, name, member and enumerator of the release. It only has to compile.

#include "tyke/call.hpp"
#include "tyke/compiled_v1.hpp"
#include "tyke/compute/binary.hpp"
#include "tyke/compute/conv.hpp"
#include "tyke/compute/convert.hpp"
#include "tyke/compute/gemm.hpp"
#include "tyke/compute/operands.hpp"
#include "tyke/compute/pool.hpp"
#include "tyke/compute/reduce_driver.hpp"
#include "tyke/compute/softmax.hpp"
#include "tyke/compute/unary.hpp"
#include "tyke/compute/variadic.hpp"
#include "tyke/compute/window.hpp"
#include "tyke/core/attributes.hpp"
#include "tyke/core/call.hpp"
#include "tyke/core/context.hpp"
#include "tyke/core/executor.hpp"
#include "tyke/core/function_ref.hpp"
#include "tyke/core/log.hpp"
#include "tyke/core/message.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/planner.hpp"
#include "tyke/core/preparer.hpp"
#include "tyke/core/shape.hpp"
#include "tyke/core/small_vector.hpp"
#include "tyke/core/status.hpp"
#include "tyke/core/tensor.hpp"
#include "tyke/core/tensor_view.hpp"
#include "tyke/core/value.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/graph/annotations.hpp"
#include "tyke/graph/attribute.hpp"
#include "tyke/graph/attribute_views.hpp"
#include "tyke/graph/conversion/report.hpp"
#include "tyke/graph/convert_floats.hpp"
#include "tyke/graph/dot.hpp"
#include "tyke/graph/fuse.hpp"
#include "tyke/graph/graph.hpp"
#include "tyke/graph/indexed_sub_graph.hpp"
#include "tyke/graph/inline_functions.hpp"
#include "tyke/graph/meta_def.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/graph/node.hpp"
#include "tyke/graph/node_arg.hpp"
#include "tyke/graph/passes/optimize.hpp"
#include "tyke/graph/passes/pass.hpp"
#include "tyke/graph/printable.hpp"
#include "tyke/graph/resolve.hpp"
#include "tyke/graph/resolve_options.hpp"
#include "tyke/graph/stored_tensor.hpp"
#include "tyke/graph/type_info.hpp"
#include "tyke/io/checked.hpp"
#include "tyke/io/load_model.hpp"
#include "tyke/io/load_options.hpp"
#include "tyke/io/npy.hpp"
#include "tyke/io/output_file.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/value_file.hpp"
#include "tyke/io/value_info.hpp"
#include "tyke/io/value_proto.hpp"
#include "tyke/ops/activation/elu.hpp"
#include "tyke/ops/activation/gelu.hpp"
#include "tyke/ops/activation/prelu.hpp"
#include "tyke/ops/activation/relu.hpp"
#include "tyke/ops/activation/shrink.hpp"
#include "tyke/ops/activation/sigmoid.hpp"
#include "tyke/ops/activation/softmax.hpp"
#include "tyke/ops/activation/softplus.hpp"
#include "tyke/ops/attention/attention.hpp"
#include "tyke/ops/attention/flex_attention.hpp"
#include "tyke/ops/attention/linear_attention.hpp"
#include "tyke/ops/attention/rotary_embedding.hpp"
#include "tyke/ops/cast/bit_cast.hpp"
#include "tyke/ops/cast/cast.hpp"
#include "tyke/ops/contrib/attention.hpp"
#include "tyke/ops/contrib/embed_layer_normalization.hpp"
#include "tyke/ops/contrib/gather_block_quantized.hpp"
#include "tyke/ops/contrib/gelu.hpp"
#include "tyke/ops/contrib/group_query_attention.hpp"
#include "tyke/ops/contrib/mat_mul_n_bits.hpp"
#include "tyke/ops/contrib/multi_head_attention.hpp"
#include "tyke/ops/contrib/rotary_embedding.hpp"
#include "tyke/ops/contrib/simplified_layer_normalization.hpp"
#include "tyke/ops/contrib/skip_layer_normalization.hpp"
#include "tyke/ops/control/if.hpp"
#include "tyke/ops/control/loop.hpp"
#include "tyke/ops/control/scan.hpp"
#include "tyke/ops/control/sequence_map.hpp"
#include "tyke/ops/conv/causal_conv_with_state.hpp"
#include "tyke/ops/conv/col2im.hpp"
#include "tyke/ops/conv/conv.hpp"
#include "tyke/ops/conv/conv_integer.hpp"
#include "tyke/ops/conv/conv_transpose.hpp"
#include "tyke/ops/conv/deform_conv.hpp"
#include "tyke/ops/conv/qlinear_conv.hpp"
#include "tyke/ops/fused/attention.hpp"
#include "tyke/ops/fused/channels_last_conv.hpp"
#include "tyke/ops/fused/channels_last_pool.hpp"
#include "tyke/ops/fused/channels_last_qlinear_conv.hpp"
#include "tyke/ops/fused/dequantized_mat_mul.hpp"
#include "tyke/ops/fused/fused_conv.hpp"
#include "tyke/ops/fused/fused_mat_mul.hpp"
#include "tyke/ops/fused/gelu.hpp"
#include "tyke/ops/fused/normalization.hpp"
#include "tyke/ops/fused/scaled_mat_mul_integer.hpp"
#include "tyke/ops/image/affine_grid.hpp"
#include "tyke/ops/image/grid_sample.hpp"
#include "tyke/ops/image/image_decoder.hpp"
#include "tyke/ops/image/interpolation.hpp"
#include "tyke/ops/image/non_max_suppression.hpp"
#include "tyke/ops/image/resize.hpp"
#include "tyke/ops/image/resize_axis.hpp"
#include "tyke/ops/image/upsample.hpp"
#include "tyke/ops/indexing/compress.hpp"
#include "tyke/ops/indexing/gather.hpp"
#include "tyke/ops/indexing/gather_elements.hpp"
#include "tyke/ops/indexing/gather_nd.hpp"
#include "tyke/ops/indexing/non_zero.hpp"
#include "tyke/ops/indexing/one_hot.hpp"
#include "tyke/ops/indexing/scatter.hpp"
#include "tyke/ops/indexing/scatter_elements.hpp"
#include "tyke/ops/indexing/scatter_nd.hpp"
#include "tyke/ops/indexing/scattering.hpp"
#include "tyke/ops/indexing/tensor_scatter.hpp"
#include "tyke/ops/layout/center_crop_pad.hpp"
#include "tyke/ops/layout/concat.hpp"
#include "tyke/ops/layout/depth_to_space.hpp"
#include "tyke/ops/layout/expand.hpp"
#include "tyke/ops/layout/pad.hpp"
#include "tyke/ops/layout/padding.hpp"
#include "tyke/ops/layout/reverse_sequence.hpp"
#include "tyke/ops/layout/slice.hpp"
#include "tyke/ops/layout/space_to_depth.hpp"
#include "tyke/ops/layout/split.hpp"
#include "tyke/ops/layout/tile.hpp"
#include "tyke/ops/layout/transpose.hpp"
#include "tyke/ops/layout/trilu.hpp"
#include "tyke/ops/linalg/det.hpp"
#include "tyke/ops/linalg/einsum.hpp"
#include "tyke/ops/linalg/gemm.hpp"
#include "tyke/ops/linalg/mat_mul.hpp"
#include "tyke/ops/linalg/mat_mul_integer.hpp"
#include "tyke/ops/linalg/q_linear_mat_mul.hpp"
#include "tyke/ops/logic/bitwise.hpp"
#include "tyke/ops/logic/boolean.hpp"
#include "tyke/ops/logic/classify.hpp"
#include "tyke/ops/logic/comparison.hpp"
#include "tyke/ops/logic/where.hpp"
#include "tyke/ops/loss/negative_log_likelihood.hpp"
#include "tyke/ops/loss/softmax_cross_entropy.hpp"
#include "tyke/ops/math/arithmetic.hpp"
#include "tyke/ops/math/clip.hpp"
#include "tyke/ops/math/cumulative.hpp"
#include "tyke/ops/math/erf.hpp"
#include "tyke/ops/math/hyperbolic.hpp"
#include "tyke/ops/math/mod.hpp"
#include "tyke/ops/math/pow.hpp"
#include "tyke/ops/math/powers.hpp"
#include "tyke/ops/math/rounding.hpp"
#include "tyke/ops/math/sign.hpp"
#include "tyke/ops/math/trigonometry.hpp"
#include "tyke/ops/math/variadic.hpp"
#include "tyke/ops/ml/array_feature_extractor.hpp"
#include "tyke/ops/ml/binarizer.hpp"
#include "tyke/ops/ml/cast_map.hpp"
#include "tyke/ops/ml/category_mapper.hpp"
#include "tyke/ops/ml/dict_vectorizer.hpp"
#include "tyke/ops/ml/feature_vectorizer.hpp"
#include "tyke/ops/ml/forest.hpp"
#include "tyke/ops/ml/imputer.hpp"
#include "tyke/ops/ml/label_encoder.hpp"
#include "tyke/ops/ml/linear_classifier.hpp"
#include "tyke/ops/ml/linear_regressor.hpp"
#include "tyke/ops/ml/normalizer.hpp"
#include "tyke/ops/ml/one_hot_encoder.hpp"
#include "tyke/ops/ml/scaler.hpp"
#include "tyke/ops/ml/scores.hpp"
#include "tyke/ops/ml/support_vectors.hpp"
#include "tyke/ops/ml/svm_classifier.hpp"
#include "tyke/ops/ml/svm_regressor.hpp"
#include "tyke/ops/ml/tree_ensemble.hpp"
#include "tyke/ops/ml/tree_ensemble_classifier.hpp"
#include "tyke/ops/ml/tree_ensemble_regressor.hpp"
#include "tyke/ops/ml/tree_lists.hpp"
#include "tyke/ops/ml/zip_map.hpp"
#include "tyke/ops/normalization/batch.hpp"
#include "tyke/ops/normalization/group.hpp"
#include "tyke/ops/normalization/layer.hpp"
#include "tyke/ops/normalization/lp.hpp"
#include "tyke/ops/normalization/lrn.hpp"
#include "tyke/ops/normalization/mean_variance.hpp"
#include "tyke/ops/pool/average_pool.hpp"
#include "tyke/ops/pool/global_pools.hpp"
#include "tyke/ops/pool/lp_pool.hpp"
#include "tyke/ops/pool/max_pool.hpp"
#include "tyke/ops/pool/max_roi_pool.hpp"
#include "tyke/ops/pool/max_unpool.hpp"
#include "tyke/ops/pool/roi_align.hpp"
#include "tyke/ops/quantize/dequantize_linear.hpp"
#include "tyke/ops/quantize/dynamic_quantize_linear.hpp"
#include "tyke/ops/quantize/quantize_linear.hpp"
#include "tyke/ops/random/bernoulli.hpp"
#include "tyke/ops/random/distributions.hpp"
#include "tyke/ops/random/dropout.hpp"
#include "tyke/ops/random/multinomial.hpp"
#include "tyke/ops/recurrent/gru.hpp"
#include "tyke/ops/recurrent/layer.hpp"
#include "tyke/ops/recurrent/lstm.hpp"
#include "tyke/ops/recurrent/rnn.hpp"
#include "tyke/ops/reduce/extremes.hpp"
#include "tyke/ops/reduce/log_sum_exp.hpp"
#include "tyke/ops/reduce/mean.hpp"
#include "tyke/ops/reduce/sums.hpp"
#include "tyke/ops/sequence/concat_from_sequence.hpp"
#include "tyke/ops/sequence/optional.hpp"
#include "tyke/ops/sequence/sequence_at.hpp"
#include "tyke/ops/sequence/sequence_construct.hpp"
#include "tyke/ops/sequence/sequence_empty.hpp"
#include "tyke/ops/sequence/sequence_erase.hpp"
#include "tyke/ops/sequence/sequence_insert.hpp"
#include "tyke/ops/sequence/sequence_length.hpp"
#include "tyke/ops/sequence/split_to_sequence.hpp"
#include "tyke/ops/shape/constant.hpp"
#include "tyke/ops/shape/constant_of_shape.hpp"
#include "tyke/ops/shape/eye_like.hpp"
#include "tyke/ops/shape/flatten.hpp"
#include "tyke/ops/shape/identity.hpp"
#include "tyke/ops/shape/range.hpp"
#include "tyke/ops/shape/reshape.hpp"
#include "tyke/ops/shape/shape.hpp"
#include "tyke/ops/shape/size.hpp"
#include "tyke/ops/shape/squeeze.hpp"
#include "tyke/ops/shape/unsqueeze.hpp"
#include "tyke/ops/signal/dft.hpp"
#include "tyke/ops/signal/mel_weight_matrix.hpp"
#include "tyke/ops/signal/stft.hpp"
#include "tyke/ops/signal/windows.hpp"
#include "tyke/ops/sort/top_k.hpp"
#include "tyke/ops/sort/unique.hpp"
#include "tyke/ops/text/regex_full_match.hpp"
#include "tyke/ops/text/string_concat.hpp"
#include "tyke/ops/text/string_normalizer.hpp"
#include "tyke/ops/text/string_split.hpp"
#include "tyke/ops/text/tf_idf_vectorizer.hpp"
#include "tyke/ops/text/tokenizer.hpp"
#include "tyke/ops/training/adagrad.hpp"
#include "tyke/ops/training/adam.hpp"
#include "tyke/ops/training/momentum.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/registry/kernel_def.hpp"
#include "tyke/registry/kernel_registry.hpp"
#include "tyke/registry/registry.hpp"
#include "tyke/registry/select.hpp"
#include "tyke/registry/selection.hpp"
#include "tyke/registry/support.hpp"
#include "tyke/runtime/options.hpp"
#include "tyke/runtime/pipeline.hpp"
#include "tyke/runtime/provider.hpp"
#include "tyke/runtime/session.hpp"
#include "tyke/runtime/thread_pool.hpp"
#include "tyke/tyke.hpp"
#include "tyke/types/attribute_kind.hpp"
#include "tyke/types/element_type.hpp"
#include "tyke/types/elements.hpp"
#include "tyke/types/float_format.hpp"
#include "tyke/types/isa.hpp"
#include "tyke/types/list.hpp"
#include "tyke/types/minifloat.hpp"
#include "tyke/types/packed.hpp"
#include "tyke/types/profile.hpp"
#include "tyke/types/value_type.hpp"
#include "tyke/xtensor.hpp"

#if !defined(TYKE_TRY) || !defined(TYKE_ASSIGN) || !defined(TYKE_ISA) || !defined(TYKE_COMPILED_V1_OPERATOR)
#error "a public macro is gone"
#endif

namespace names_in_tyke {
using tyke::Annotations, tyke::Attribute, tyke::AttributeKind, tyke::AttributeReader, tyke::AttributeView,
    tyke::AttributeViews, tyke::Bits, tyke::Cell, tyke::Code, tyke::Container, tyke::Context,
    tyke::ConversionOptions, tyke::ConversionReport, tyke::CppType, tyke::Define, tyke::Dimension, tyke::Dims,
    tyke::Dispatch, tyke::DispatchOn, tyke::ElementSet, tyke::ElementType, tyke::Executor, tyke::Function,
    tyke::FunctionRef, tyke::Graph, tyke::In, tyke::IndexedSubGraph, tyke::Join, tyke::KernelDef,
    tyke::KernelDefBuilder, tyke::KernelFactory, tyke::KernelFunction, tyke::KernelRegistry, tyke::Limits,
    tyke::List, tyke::LoadOptions, tyke::Log, tyke::MergeOptions, tyke::MetaDef, tyke::Model,
    tyke::NamedValue, tyke::Node, tyke::NodeArg, tyke::NodeIndex, tyke::NodeTime, tyke::Omitted, tyke::OpId,
    tyke::OpName, tyke::OperatorStatus, tyke::Opset, tyke::Out, tyke::Overflow, tyke::PartOf, tyke::Pass,
    tyke::PassContext, tyke::PassReport, tyke::PassSet, tyke::Planner, tyke::Preparer, tyke::Profile,
    tyke::Provider, tyke::Registry, tyke::ResolveOptions, tyke::Result, tyke::RunOptions, tyke::SaveOptions,
    tyke::SchemaSource, tyke::Select, tyke::Selection, tyke::Session, tyke::SessionOptions, tyke::Severity,
    tyke::Shape, tyke::SmallVector, tyke::Status, tyke::StoredTensor, tyke::Subgraph, tyke::Support,
    tyke::SymbolicShape, tyke::Tensor, tyke::TensorView, tyke::ThreadPool, tyke::TypeInfo, tyke::Use,
    tyke::Value, tyke::ValueHost, tyke::ValueType, tyke::Workspace, tyke::as_xtensor, tyke::bfloat16,
    tyke::bits_of, tyke::borrow, tyke::builtin_kernels, tyke::call, tyke::check_model, tyke::check_model_file,
    tyke::complex128, tyke::complex64, tyke::conversion_targets, tyke::convert_floats, tyke::cpu_provider,
    tyke::describe, tyke::describe_boundary, tyke::each_cell, tyke::element_set_of,
    tyke::element_type_from_code, tyke::element_type_from_name, tyke::element_type_of, tyke::evaluate,
    tyke::evaluate_all, tyke::fail, tyke::float16, tyke::float4e2m1, tyke::float8e4m3fn, tyke::float8e4m3fnuz,
    tyke::float8e5m2, tyke::float8e5m2fnuz, tyke::float8e8m0, tyke::from_proto, tyke::fuse, tyke::get_packed,
    tyke::graphs_in, tyke::inline_functions, tyke::int16, tyke::int2, tyke::int32, tyke::int4, tyke::int64,
    tyke::int8, tyke::invalid, tyke::isa_name, tyke::load_model, tyke::load_value, tyke::max_rank,
    tyke::name_of, tyke::omitted, tyke::optimize, tyke::parse_model, tyke::parse_npy, tyke::parse_value,
    tyke::pass_context, tyke::pass_count, tyke::printable, tyke::resolve, tyke::resolve_with_shapes,
    tyke::save_model, tyke::save_value, tyke::serialize_model, tyke::serialize_npy, tyke::serialize_value,
    tyke::set_packed, tyke::string, tyke::support, tyke::symbolic_shape, tyke::to_dot, tyke::to_proto,
    tyke::to_string, tyke::types_of, tyke::uint16, tyke::uint2, tyke::uint32, tyke::uint4, tyke::uint64,
    tyke::uint8, tyke::view_of, tyke::write_file;
}

namespace names_in_tyke_compiled_v1 {
using tyke::compiled::v1::Attribute, tyke::compiled::v1::Caller, tyke::compiled::v1::Floats,
    tyke::compiled::v1::Ints, tyke::compiled::v1::Status, tyke::compiled::v1::Steps,
    tyke::compiled::v1::Strings, tyke::compiled::v1::Tensor, tyke::compiled::v1::Type,
    tyke::compiled::v1::ints, tyke::compiled::v1::scratch_bytes;
}

namespace names_in_tyke_ops {
using tyke::ops::Elu, tyke::ops::Selu, tyke::ops::Celu, tyke::ops::Gelu, tyke::ops::PRelu, tyke::ops::Relu,
    tyke::ops::LeakyRelu, tyke::ops::ThresholdedRelu, tyke::ops::Shrink, tyke::ops::Sigmoid, tyke::ops::Swish,
    tyke::ops::HardSigmoid, tyke::ops::HardSwish, tyke::ops::Softsign, tyke::ops::Softmax,
    tyke::ops::LogSoftmax, tyke::ops::Hardmax, tyke::ops::Softplus, tyke::ops::Mish, tyke::ops::Attention,
    tyke::ops::ai_onnx_preview_FlexAttention, tyke::ops::LinearAttention, tyke::ops::RotaryEmbedding,
    tyke::ops::BitCast, tyke::ops::CastLike, tyke::ops::com_microsoft_Attention,
    tyke::ops::com_microsoft_EmbedLayerNormalization, tyke::ops::com_microsoft_GatherBlockQuantized,
    tyke::ops::com_microsoft_Gelu, tyke::ops::com_microsoft_QuickGelu, tyke::ops::com_microsoft_BiasGelu,
    tyke::ops::com_microsoft_FastGelu, tyke::ops::com_microsoft_GroupQueryAttention,
    tyke::ops::com_microsoft_MatMulNBits, tyke::ops::com_microsoft_MultiHeadAttention,
    tyke::ops::com_microsoft_RotaryEmbedding, tyke::ops::SimplifiedLayerNormalization,
    tyke::ops::com_microsoft_SkipSimplifiedLayerNormalization, tyke::ops::If, tyke::ops::Loop,
    tyke::ops::Scan, tyke::ops::SequenceMap, tyke::ops::CausalConvWithState, tyke::ops::Col2Im,
    tyke::ops::Conv, tyke::ops::ConvInteger, tyke::ops::ConvTranspose, tyke::ops::DeformConv,
    tyke::ops::QLinearConv, tyke::ops::tyke_Attention, tyke::ops::tyke_ChannelsLastConv,
    tyke::ops::tyke_ChannelsLastPool, tyke::ops::tyke_ChannelsLastQLinearConv,
    tyke::ops::tyke_DequantizedMatMul, tyke::ops::tyke_FusedConv, tyke::ops::tyke_FusedMatMul,
    tyke::ops::tyke_Gelu, tyke::ops::tyke_LayerNormalization, tyke::ops::tyke_RMSNormalization,
    tyke::ops::tyke_ScaledMatMulInteger, tyke::ops::AffineGrid, tyke::ops::GridSample,
    tyke::ops::ImageDecoder, tyke::ops::NonMaxSuppression, tyke::ops::Resize, tyke::ops::Upsample,
    tyke::ops::Compress, tyke::ops::Gather, tyke::ops::GatherElements, tyke::ops::GatherND,
    tyke::ops::NonZero, tyke::ops::OneHot, tyke::ops::Scatter, tyke::ops::ScatterElements,
    tyke::ops::ScatterND, tyke::ops::TensorScatter, tyke::ops::CenterCropPad, tyke::ops::Concat,
    tyke::ops::DepthToSpace, tyke::ops::Expand, tyke::ops::Pad, tyke::ops::ReverseSequence, tyke::ops::Slice,
    tyke::ops::SpaceToDepth, tyke::ops::Split, tyke::ops::Tile, tyke::ops::Transpose, tyke::ops::Trilu,
    tyke::ops::Det, tyke::ops::Einsum, tyke::ops::Gemm, tyke::ops::MatMul, tyke::ops::MatMulInteger,
    tyke::ops::QLinearMatMul, tyke::ops::BitwiseAnd, tyke::ops::BitwiseOr, tyke::ops::BitwiseXor,
    tyke::ops::BitwiseNot, tyke::ops::BitShift, tyke::ops::And, tyke::ops::Or, tyke::ops::Xor, tyke::ops::Not,
    tyke::ops::IsNaN, tyke::ops::IsInf, tyke::ops::Equal, tyke::ops::Less, tyke::ops::LessOrEqual,
    tyke::ops::Greater, tyke::ops::GreaterOrEqual, tyke::ops::Where, tyke::ops::NegativeLogLikelihoodLoss,
    tyke::ops::SoftmaxCrossEntropyLoss, tyke::ops::Add, tyke::ops::Sub, tyke::ops::Mul, tyke::ops::Div,
    tyke::ops::CumProd, tyke::ops::Erf, tyke::ops::Sinh, tyke::ops::Cosh, tyke::ops::Tanh, tyke::ops::Asinh,
    tyke::ops::Acosh, tyke::ops::Atanh, tyke::ops::Mod, tyke::ops::Reciprocal, tyke::ops::Sqrt,
    tyke::ops::Exp, tyke::ops::Log, tyke::ops::Floor, tyke::ops::Ceil, tyke::ops::Round, tyke::ops::Abs,
    tyke::ops::Neg, tyke::ops::Sign, tyke::ops::Sin, tyke::ops::Cos, tyke::ops::Tan, tyke::ops::Asin,
    tyke::ops::Acos, tyke::ops::Atan, tyke::ops::Max, tyke::ops::Min, tyke::ops::Sum, tyke::ops::Mean,
    tyke::ops::ai_onnx_ml_ArrayFeatureExtractor, tyke::ops::ai_onnx_ml_Binarizer,
    tyke::ops::ai_onnx_ml_CastMap, tyke::ops::ai_onnx_ml_CategoryMapper, tyke::ops::ai_onnx_ml_DictVectorizer,
    tyke::ops::ai_onnx_ml_FeatureVectorizer, tyke::ops::ai_onnx_ml_Imputer,
    tyke::ops::ai_onnx_ml_LabelEncoder, tyke::ops::ai_onnx_ml_LinearClassifier,
    tyke::ops::ai_onnx_ml_LinearRegressor, tyke::ops::ai_onnx_ml_Normalizer,
    tyke::ops::ai_onnx_ml_OneHotEncoder, tyke::ops::ai_onnx_ml_Scaler, tyke::ops::ai_onnx_ml_SVMClassifier,
    tyke::ops::ai_onnx_ml_SVMRegressor, tyke::ops::ai_onnx_ml_TreeEnsemble,
    tyke::ops::ai_onnx_ml_TreeEnsembleClassifier, tyke::ops::ai_onnx_ml_TreeEnsembleRegressor,
    tyke::ops::ai_onnx_ml_ZipMap, tyke::ops::BatchNormalization, tyke::ops::InstanceNormalization,
    tyke::ops::GroupNormalization, tyke::ops::LayerNormalization, tyke::ops::RMSNormalization,
    tyke::ops::LpNormalization, tyke::ops::LRN, tyke::ops::MeanVarianceNormalization, tyke::ops::AveragePool,
    tyke::ops::GlobalAveragePool, tyke::ops::GlobalMaxPool, tyke::ops::GlobalLpPool, tyke::ops::LpPool,
    tyke::ops::MaxPool, tyke::ops::MaxRoiPool, tyke::ops::MaxUnpool, tyke::ops::RoiAlign,
    tyke::ops::DequantizeLinear, tyke::ops::DynamicQuantizeLinear, tyke::ops::QuantizeLinear,
    tyke::ops::Bernoulli, tyke::ops::NormalDistribution, tyke::ops::RandomNormalLike,
    tyke::ops::RandomUniform, tyke::ops::RandomUniformLike, tyke::ops::Dropout, tyke::ops::Multinomial,
    tyke::ops::GRU, tyke::ops::LSTM, tyke::ops::RNN, tyke::ops::ReduceMax, tyke::ops::ReduceMin,
    tyke::ops::ArgMax, tyke::ops::ArgMin, tyke::ops::ReduceLogSumExp, tyke::ops::ReduceMean,
    tyke::ops::ReduceSum, tyke::ops::ReduceSumSquare, tyke::ops::ReduceL1, tyke::ops::ReduceL2,
    tyke::ops::ReduceLogSum, tyke::ops::ReduceProd, tyke::ops::ConcatFromSequence, tyke::ops::Optional,
    tyke::ops::OptionalHasElement, tyke::ops::OptionalGetElement, tyke::ops::SequenceAt,
    tyke::ops::SequenceConstruct, tyke::ops::SequenceEmpty, tyke::ops::SequenceErase,
    tyke::ops::SequenceInsert, tyke::ops::SequenceLength, tyke::ops::SplitToSequence, tyke::ops::Constant,
    tyke::ops::ConstantOfShape, tyke::ops::EyeLike, tyke::ops::Flatten, tyke::ops::Identity, tyke::ops::Range,
    tyke::ops::Reshape, tyke::ops::ShapeOf, tyke::ops::Size, tyke::ops::Squeeze, tyke::ops::Unsqueeze,
    tyke::ops::DFT, tyke::ops::MelWeightMatrix, tyke::ops::STFT, tyke::ops::HammingWindow,
    tyke::ops::BlackmanWindow, tyke::ops::TopK, tyke::ops::Unique, tyke::ops::RegexFullMatch,
    tyke::ops::StringConcat, tyke::ops::StringNormalizer, tyke::ops::StringSplit, tyke::ops::TfIdfVectorizer,
    tyke::ops::com_microsoft_Tokenizer, tyke::ops::ai_onnx_preview_training_Adagrad,
    tyke::ops::ai_onnx_preview_training_Adam, tyke::ops::ai_onnx_preview_training_Momentum;
}

namespace members {
struct OfWorkspace : tyke::Workspace { using Workspace::executor, Workspace::scratch; };
struct OfSubgraph : tyke::Subgraph { using Subgraph::Output, Subgraph::index, Subgraph::input_count,
    Subgraph::outputs; };
struct OfAttributeView : tyke::AttributeView { using AttributeView::floating, AttributeView::floats,
    AttributeView::graph, AttributeView::integer, AttributeView::integers, AttributeView::kind,
    AttributeView::name, AttributeView::string, AttributeView::strings, AttributeView::tensor,
    AttributeView::type; };
struct OfAttributeReader : tyke::AttributeReader { using AttributeReader::Name, AttributeReader::finish,
    AttributeReader::has, AttributeReader::ignore, AttributeReader::max_attributes, AttributeReader::reject,
    AttributeReader::version; };
struct OfContext : tyke::Context { using Context::allocate_output, Context::concurrency, Context::input,
    Context::input_count, Context::output, Context::output_count, Context::parallel_for,
    Context::parallel_for_until_stopped, Context::scratch, Context::scratch_scope, Context::stopped,
    Context::values, Context::version; };
struct OfExecutor : tyke::Executor { using Executor::Task, Executor::concurrency, Executor::run; };
struct OfOpId : tyke::OpId { using OpId::domain, OpId::name; };
struct OfDispatchOn : tyke::DispatchOn { using DispatchOn::index, DispatchOn::input, DispatchOn::is_output,
    DispatchOn::output; };
struct OfPlanner : tyke::Planner { using Planner::alias, Planner::has_input, Planner::has_output,
    Planner::input_count, Planner::integer, Planner::integers, Planner::number, Planner::output,
    Planner::output_count, Planner::output_type, Planner::shape, Planner::type, Planner::values,
    Planner::version; };
struct OfPreparer : tyke::Preparer { using Preparer::allocate, Preparer::constant, Preparer::input_count,
    Preparer::output_count, Preparer::output_type, Preparer::parallel_for, Preparer::release, Preparer::type,
    Preparer::version; };
struct OfShape : tyke::Shape { using Shape::SmallVector, Shape::axes, Shape::count, Shape::data,
    Shape::extent, Shape::rank, Shape::size; };
struct OfStatus : tyke::Status { using Status::code, Status::message, Status::message_capacity, Status::ok,
    Status::with_long_message; };
struct OfResult : tyke::Result<int> { using Result::ok, Result::status, Result::value_type; };
struct OfTensor : tyke::Tensor { using Tensor::allocate, Tensor::borrow, Tensor::byte_size, Tensor::clone,
    Tensor::data, Tensor::elements, Tensor::from, Tensor::owner, Tensor::shape, Tensor::size, Tensor::type,
    Tensor::view; };
struct OfTensorView : tyke::TensorView { using TensorView::data, TensorView::shape, TensorView::size,
    TensorView::type; };
struct OfValue : tyke::Value { using Value::Kind, Value::clear, Value::element_type, Value::has_value,
    Value::items, Value::keys, Value::kind, Value::map, Value::sequence, Value::tensor, Value::values; };
struct OfValueHost : tyke::ValueHost { using ValueHost::check_room, ValueHost::count_trip, ValueHost::input,
    ValueHost::input_type, ValueHost::make_tensor, ValueHost::output_type, ValueHost::run_subgraph,
    ValueHost::set_output; };
struct OfAnnotations : tyke::Annotations { using Annotations::Property, Annotations::doc_string,
    Annotations::find, Annotations::metadata, Annotations::other_fields; };
struct OfAttribute : tyke::Attribute { using Attribute::doc_string, Attribute::graphs, Attribute::is_internal,
    Attribute::floating, Attribute::floats, Attribute::integer, Attribute::integers, Attribute::kind, Attribute::name,
    Attribute::reference, Attribute::string, Attribute::strings, Attribute::tensors, Attribute::types; };
struct OfAttributeViews : tyke::AttributeViews { using AttributeViews::views; };
struct OfConversionReport : tyke::ConversionReport { using ConversionReport::OutOfRange,
    ConversionReport::beyond_the_standard, ConversionReport::constants, ConversionReport::left_in_float,
    ConversionReport::out_of_range; };
struct OfConversionOptions : tyke::ConversionOptions { using ConversionOptions::keep_io_types,
    ConversionOptions::to; };
struct OfGraph : tyke::Graph { using Graph::add_copy, Graph::add_initializer, Graph::add_input,
    Graph::add_node, Graph::add_output, Graph::annotations, Graph::arg, Graph::captures, Graph::declare,
    Graph::declared, Graph::find_arg, Graph::index_limit, Graph::initializers, Graph::inputs, Graph::name,
    Graph::new_arg, Graph::node, Graph::node_count, Graph::nodes, Graph::outputs, Graph::remove_initializer,
    Graph::remove_node, Graph::replace_uses, Graph::same_names, Graph::set_initializer, Graph::set_inputs,
    Graph::set_node_input, Graph::set_node_inputs, Graph::set_node_outputs, Graph::set_outputs; };
struct OfIndexedSubGraph : tyke::IndexedSubGraph { using IndexedSubGraph::meta_def, IndexedSubGraph::nodes,
    IndexedSubGraph::schema_source; };
struct OfMetaDef : tyke::MetaDef { using MetaDef::attributes, MetaDef::constant_initializers,
    MetaDef::doc_string, MetaDef::domain, MetaDef::infer, MetaDef::inputs, MetaDef::name, MetaDef::outputs,
    MetaDef::since_version, MetaDef::status; };
struct OfOpset : tyke::Opset { using Opset::domain, Opset::version; };
struct OfFunction : tyke::Function { using Function::annotations, Function::attribute_defaults,
    Function::attribute_names, Function::body, Function::domain, Function::name, Function::opsets,
    Function::overload; };
struct OfModel : tyke::Model { using Model::annotations, Model::domain, Model::functions,
    Model::fused_schemas, Model::graph, Model::import_opset, Model::ir_version, Model::model_version,
    Model::opset, Model::opsets, Model::producer_name, Model::producer_version; };
struct OfNode : tyke::Node { using Node::annotations, Node::attribute, Node::attributes, Node::body,
    Node::domain, Node::floating, Node::implicit_inputs, Node::index, Node::input, Node::inputs,
    Node::integer, Node::integers, Node::is, Node::meta_def, Node::name, Node::op_type, Node::opset,
    Node::opset_is_pinned, Node::output, Node::outputs, Node::overload, Node::reads, Node::remove_attribute,
    Node::schema, Node::set_attribute, Node::since_version, Node::string, Node::subgraphs; };
struct OfMergeOptions : tyke::MergeOptions { using MergeOptions::log, MergeOptions::override_types,
    MergeOptions::strict; };
struct OfNodeArg : tyke::NodeArg { using NodeArg::Use, NodeArg::annotations, NodeArg::clear_shape,
    NodeArg::constant, NodeArg::consumers, NodeArg::exists, NodeArg::has_tensor_or_scalar_shape,
    NodeArg::has_type, NodeArg::infer_type, NodeArg::initializer, NodeArg::is_captured,
    NodeArg::is_graph_input, NodeArg::is_graph_output, NodeArg::name, NodeArg::outer, NodeArg::producer,
    NodeArg::set_shape, NodeArg::set_type, NodeArg::shape, NodeArg::type, NodeArg::update_type_and_shape,
    NodeArg::value_type; };
struct OfPassSet : tyke::PassSet { using PassSet::all, PassSet::contains, PassSet::none, PassSet::parse,
    PassSet::with, PassSet::without; };
struct OfPassContext : tyke::PassContext { using PassContext::evaluate, PassContext::has_kernel,
    PassContext::keep, PassContext::passes, PassContext::resolve; };
struct OfPassReport : tyke::PassReport { using PassReport::rewrites; };
struct OfResolveOptions : tyke::ResolveOptions { using ResolveOptions::infer_custom, ResolveOptions::log,
    ResolveOptions::max_dense_bytes, ResolveOptions::max_depth, ResolveOptions::max_inlined,
    ResolveOptions::strict; };
struct OfStoredTensor : tyke::StoredTensor { using StoredTensor::Sparse, StoredTensor::annotations,
    StoredTensor::name, StoredTensor::sparse, StoredTensor::tensor; };
struct OfDimension : tyke::Dimension { using Dimension::denotation, Dimension::extent, Dimension::is_number,
    Dimension::is_symbol, Dimension::number, Dimension::symbol; };
struct OfTypeInfo : tyke::TypeInfo { using TypeInfo::Kind, TypeInfo::Layer, TypeInfo::denotation,
    TypeInfo::element, TypeInfo::kind, TypeInfo::layers, TypeInfo::leaf, TypeInfo::map, TypeInfo::opaque,
    TypeInfo::optional, TypeInfo::sequence, TypeInfo::shape, TypeInfo::sparse_tensor, TypeInfo::tensor,
    TypeInfo::value_type; };
struct OfLoadOptions : tyke::LoadOptions { using LoadOptions::external_data_folder, LoadOptions::map_weights,
    LoadOptions::max_bytes; };
struct OfSaveOptions : tyke::SaveOptions { using SaveOptions::max_embedded_bytes; };
struct OfOpElu : tyke::ops::Elu { using Elu::alpha; };
struct OfOpSelu : tyke::ops::Selu { using Selu::alpha, Selu::gamma; };
struct OfOpCelu : tyke::ops::Celu { using Celu::alpha; };
struct OfOpGelu : tyke::ops::Gelu { using Gelu::approximate; };
struct OfOpLeakyRelu : tyke::ops::LeakyRelu { using LeakyRelu::alpha; };
struct OfOpThresholdedRelu : tyke::ops::ThresholdedRelu { using ThresholdedRelu::alpha; };
struct OfOpShrink : tyke::ops::Shrink { using Shrink::bias, Shrink::lambd; };
struct OfOpSwish : tyke::ops::Swish { using Swish::alpha; };
struct OfOpHardSigmoid : tyke::ops::HardSigmoid { using HardSigmoid::alpha, HardSigmoid::beta; };
struct OfOpSoftmax : tyke::ops::Softmax { using Softmax::axis; };
struct OfOpLogSoftmax : tyke::ops::LogSoftmax { using LogSoftmax::axis; };
struct OfOpHardmax : tyke::ops::Hardmax { using Hardmax::axis; };
struct OfOpAttention : tyke::ops::Attention { using Attention::is_causal, Attention::q_num_heads,
    Attention::kv_num_heads, Attention::qk_matmul_output_mode, Attention::scale, Attention::softcap,
    Attention::softmax_precision; };
struct OfOpai_onnx_preview_FlexAttention : tyke::ops::ai_onnx_preview_FlexAttention { using
    ai_onnx_preview_FlexAttention::scale, ai_onnx_preview_FlexAttention::softmax_precision; };
struct OfOpLinearAttention : tyke::ops::LinearAttention { using LinearAttention::q_num_heads,
    LinearAttention::kv_num_heads, LinearAttention::scale, LinearAttention::update_rule; };
struct OfOpRotaryEmbedding : tyke::ops::RotaryEmbedding { using RotaryEmbedding::interleaved,
    RotaryEmbedding::num_heads, RotaryEmbedding::rotary_embedding_dim; };
struct OfOpBitCast : tyke::ops::BitCast { using BitCast::to; };
struct OfOpCastLike : tyke::ops::CastLike { using CastLike::saturate, CastLike::round_mode; };
struct OfOpcom_microsoft_Attention : tyke::ops::com_microsoft_Attention { using
    com_microsoft_Attention::num_heads, com_microsoft_Attention::qkv_hidden_sizes,
    com_microsoft_Attention::unidirectional, com_microsoft_Attention::scale,
    com_microsoft_Attention::mask_filter_value; };
struct OfOpcom_microsoft_EmbedLayerNormalization : tyke::ops::com_microsoft_EmbedLayerNormalization { using
    com_microsoft_EmbedLayerNormalization::epsilon; };
struct OfOpcom_microsoft_GatherBlockQuantized : tyke::ops::com_microsoft_GatherBlockQuantized { using
    com_microsoft_GatherBlockQuantized::bits, com_microsoft_GatherBlockQuantized::block_size,
    com_microsoft_GatherBlockQuantized::gather_axis, com_microsoft_GatherBlockQuantized::quantize_axis; };
struct OfOpcom_microsoft_QuickGelu : tyke::ops::com_microsoft_QuickGelu { using
    com_microsoft_QuickGelu::alpha; };
struct OfOpcom_microsoft_GroupQueryAttention : tyke::ops::com_microsoft_GroupQueryAttention { using
    com_microsoft_GroupQueryAttention::num_heads, com_microsoft_GroupQueryAttention::kv_num_heads,
    com_microsoft_GroupQueryAttention::scale, com_microsoft_GroupQueryAttention::softcap,
    com_microsoft_GroupQueryAttention::causal, com_microsoft_GroupQueryAttention::local_window_size,
    com_microsoft_GroupQueryAttention::do_rotary, com_microsoft_GroupQueryAttention::rotary_interleaved,
    com_microsoft_GroupQueryAttention::smooth_softmax, com_microsoft_GroupQueryAttention::qk_output; };
struct OfOpcom_microsoft_MatMulNBits : tyke::ops::com_microsoft_MatMulNBits { using
    com_microsoft_MatMulNBits::K, com_microsoft_MatMulNBits::N, com_microsoft_MatMulNBits::bits,
    com_microsoft_MatMulNBits::block_size; };
struct OfOpcom_microsoft_MultiHeadAttention : tyke::ops::com_microsoft_MultiHeadAttention { using
    com_microsoft_MultiHeadAttention::num_heads, com_microsoft_MultiHeadAttention::unidirectional,
    com_microsoft_MultiHeadAttention::scale, com_microsoft_MultiHeadAttention::mask_filter_value; };
struct OfOpcom_microsoft_RotaryEmbedding : tyke::ops::com_microsoft_RotaryEmbedding { using
    com_microsoft_RotaryEmbedding::interleaved, com_microsoft_RotaryEmbedding::num_heads,
    com_microsoft_RotaryEmbedding::rotary_embedding_dim; };
struct OfOpSimplifiedLayerNormalization : tyke::ops::SimplifiedLayerNormalization { using
    SimplifiedLayerNormalization::axis, SimplifiedLayerNormalization::epsilon; };
struct OfOpcom_microsoft_SkipSimplifiedLayerNormalization :
    tyke::ops::com_microsoft_SkipSimplifiedLayerNormalization { using
    com_microsoft_SkipSimplifiedLayerNormalization::epsilon; };
struct OfOpScan : tyke::ops::Scan { using Scan::num_scan_inputs, Scan::scan_input_axes,
    Scan::scan_input_directions, Scan::scan_output_axes, Scan::scan_output_directions; };
struct OfOpCausalConvWithState : tyke::ops::CausalConvWithState { using CausalConvWithState::activation; };
struct OfOpCol2Im : tyke::ops::Col2Im { using Col2Im::dilations, Col2Im::pads, Col2Im::strides; };
struct OfOpConv : tyke::ops::Conv { using Conv::auto_pad, Conv::dilations, Conv::group, Conv::kernel_shape,
    Conv::pads, Conv::strides; };
struct OfOpConvInteger : tyke::ops::ConvInteger { using ConvInteger::auto_pad, ConvInteger::dilations,
    ConvInteger::group, ConvInteger::kernel_shape, ConvInteger::pads, ConvInteger::strides; };
struct OfOpConvTranspose : tyke::ops::ConvTranspose { using ConvTranspose::auto_pad, ConvTranspose::dilations,
    ConvTranspose::group, ConvTranspose::kernel_shape, ConvTranspose::output_padding,
    ConvTranspose::output_shape, ConvTranspose::pads, ConvTranspose::strides; };
struct OfOpDeformConv : tyke::ops::DeformConv { using DeformConv::dilations, DeformConv::group,
    DeformConv::kernel_shape, DeformConv::offset_group, DeformConv::pads, DeformConv::strides; };
struct OfOpQLinearConv : tyke::ops::QLinearConv { using QLinearConv::auto_pad, QLinearConv::dilations,
    QLinearConv::group, QLinearConv::kernel_shape, QLinearConv::pads, QLinearConv::strides; };
struct OfOptyke_Attention : tyke::ops::tyke_Attention { using tyke_Attention::heads, tyke_Attention::scale; };
struct OfOptyke_FusedConv : tyke::ops::tyke_FusedConv { using tyke_FusedConv::auto_pad,
    tyke_FusedConv::dilations, tyke_FusedConv::group, tyke_FusedConv::kernel_shape, tyke_FusedConv::pads,
    tyke_FusedConv::strides, tyke_FusedConv::activation; };
struct OfOptyke_FusedMatMul : tyke::ops::tyke_FusedMatMul { using tyke_FusedMatMul::settings; };
struct OfOptyke_Gelu : tyke::ops::tyke_Gelu { using tyke_Gelu::approximate; };
struct OfOptyke_LayerNormalization : tyke::ops::tyke_LayerNormalization { using tyke_LayerNormalization::axis,
    tyke_LayerNormalization::epsilon; };
struct OfOptyke_RMSNormalization : tyke::ops::tyke_RMSNormalization { using tyke_RMSNormalization::axis,
    tyke_RMSNormalization::epsilon; };
struct OfOpAffineGrid : tyke::ops::AffineGrid { using AffineGrid::align_corners; };
struct OfOpGridSample : tyke::ops::GridSample { using GridSample::align_corners, GridSample::mode,
    GridSample::padding_mode; };
struct OfOpNonMaxSuppression : tyke::ops::NonMaxSuppression { using NonMaxSuppression::center_point_box; };
struct OfOpResize : tyke::ops::Resize { using Resize::antialias, Resize::axes,
    Resize::coordinate_transformation_mode, Resize::cubic_coeff_a, Resize::exclude_outside,
    Resize::extrapolation_value, Resize::keep_aspect_ratio_policy, Resize::mode, Resize::nearest_mode; };
struct OfOpUpsample : tyke::ops::Upsample { using Upsample::mode, Upsample::scales, Upsample::height_scale,
    Upsample::width_scale; };
struct OfOpCompress : tyke::ops::Compress { using Compress::axis; };
struct OfOpGather : tyke::ops::Gather { using Gather::axis; };
struct OfOpGatherElements : tyke::ops::GatherElements { using GatherElements::axis; };
struct OfOpGatherND : tyke::ops::GatherND { using GatherND::batch_dims; };
struct OfOpOneHot : tyke::ops::OneHot { using OneHot::axis; };
struct OfOpScatter : tyke::ops::Scatter { using Scatter::axis; };
struct OfOpScatterElements : tyke::ops::ScatterElements { using ScatterElements::axis,
    ScatterElements::reduction; };
struct OfOpScatterND : tyke::ops::ScatterND { using ScatterND::reduction; };
struct OfOpTensorScatter : tyke::ops::TensorScatter { using TensorScatter::axis, TensorScatter::mode; };
struct OfOpCenterCropPad : tyke::ops::CenterCropPad { using CenterCropPad::axes; };
struct OfOpConcat : tyke::ops::Concat { using Concat::axis; };
struct OfOpDepthToSpace : tyke::ops::DepthToSpace { using DepthToSpace::blocksize, DepthToSpace::mode; };
struct OfOpPad : tyke::ops::Pad { using Pad::mode, Pad::pads, Pad::value; };
struct OfOpReverseSequence : tyke::ops::ReverseSequence { using ReverseSequence::batch_axis,
    ReverseSequence::time_axis; };
struct OfOpSlice : tyke::ops::Slice { using Slice::starts, Slice::ends, Slice::axes; };
struct OfOpSpaceToDepth : tyke::ops::SpaceToDepth { using SpaceToDepth::blocksize; };
struct OfOpSplit : tyke::ops::Split { using Split::axis, Split::num_outputs, Split::split; };
struct OfOpTranspose : tyke::ops::Transpose { using Transpose::perm; };
struct OfOpTrilu : tyke::ops::Trilu { using Trilu::upper; };
struct OfOpEinsum : tyke::ops::Einsum { using Einsum::equation; };
struct OfOpGemm : tyke::ops::Gemm { using Gemm::alpha, Gemm::beta, Gemm::transA, Gemm::transB; };
struct OfOpBitShift : tyke::ops::BitShift { using BitShift::direction; };
struct OfOpIsInf : tyke::ops::IsInf { using IsInf::detect_negative, IsInf::detect_positive; };
struct OfOpNegativeLogLikelihoodLoss : tyke::ops::NegativeLogLikelihoodLoss { using
    NegativeLogLikelihoodLoss::ignore_index, NegativeLogLikelihoodLoss::reduction; };
struct OfOpSoftmaxCrossEntropyLoss : tyke::ops::SoftmaxCrossEntropyLoss { using
    SoftmaxCrossEntropyLoss::ignore_index, SoftmaxCrossEntropyLoss::reduction; };
struct OfOpCumProd : tyke::ops::CumProd { using CumProd::exclusive, CumProd::reverse; };
struct OfOpMod : tyke::ops::Mod { using Mod::fmod; };
struct OfOpai_onnx_ml_Binarizer : tyke::ops::ai_onnx_ml_Binarizer { using ai_onnx_ml_Binarizer::threshold; };
struct OfOpai_onnx_ml_CastMap : tyke::ops::ai_onnx_ml_CastMap { using ai_onnx_ml_CastMap::map_form,
    ai_onnx_ml_CastMap::max_map; };
struct OfOpai_onnx_ml_CategoryMapper : tyke::ops::ai_onnx_ml_CategoryMapper { using
    ai_onnx_ml_CategoryMapper::cats_int64s, ai_onnx_ml_CategoryMapper::cats_strings,
    ai_onnx_ml_CategoryMapper::default_int64, ai_onnx_ml_CategoryMapper::default_string; };
struct OfOpai_onnx_ml_DictVectorizer : tyke::ops::ai_onnx_ml_DictVectorizer { using
    ai_onnx_ml_DictVectorizer::int64_vocabulary, ai_onnx_ml_DictVectorizer::string_vocabulary; };
struct OfOpai_onnx_ml_FeatureVectorizer : tyke::ops::ai_onnx_ml_FeatureVectorizer { using
    ai_onnx_ml_FeatureVectorizer::inputdimensions; };
struct OfOpai_onnx_ml_Imputer : tyke::ops::ai_onnx_ml_Imputer { using
    ai_onnx_ml_Imputer::imputed_value_floats, ai_onnx_ml_Imputer::imputed_value_int64s,
    ai_onnx_ml_Imputer::replaced_value_float, ai_onnx_ml_Imputer::replaced_value_int64; };
struct OfOpai_onnx_ml_LabelEncoder : tyke::ops::ai_onnx_ml_LabelEncoder { using
    ai_onnx_ml_LabelEncoder::classes_strings, ai_onnx_ml_LabelEncoder::keys_floats,
    ai_onnx_ml_LabelEncoder::keys_int64s, ai_onnx_ml_LabelEncoder::keys_strings,
    ai_onnx_ml_LabelEncoder::values_floats, ai_onnx_ml_LabelEncoder::values_int64s,
    ai_onnx_ml_LabelEncoder::values_strings, ai_onnx_ml_LabelEncoder::default_float,
    ai_onnx_ml_LabelEncoder::default_int64, ai_onnx_ml_LabelEncoder::default_string; };
struct OfOpai_onnx_ml_LinearClassifier : tyke::ops::ai_onnx_ml_LinearClassifier { using
    ai_onnx_ml_LinearClassifier::coefficients, ai_onnx_ml_LinearClassifier::intercepts,
    ai_onnx_ml_LinearClassifier::classlabels_ints, ai_onnx_ml_LinearClassifier::classlabels_strings,
    ai_onnx_ml_LinearClassifier::post_transform; };
struct OfOpai_onnx_ml_LinearRegressor : tyke::ops::ai_onnx_ml_LinearRegressor { using
    ai_onnx_ml_LinearRegressor::coefficients, ai_onnx_ml_LinearRegressor::intercepts,
    ai_onnx_ml_LinearRegressor::targets, ai_onnx_ml_LinearRegressor::post_transform; };
struct OfOpai_onnx_ml_Normalizer : tyke::ops::ai_onnx_ml_Normalizer { using ai_onnx_ml_Normalizer::norm; };
struct OfOpai_onnx_ml_OneHotEncoder : tyke::ops::ai_onnx_ml_OneHotEncoder { using
    ai_onnx_ml_OneHotEncoder::cats_int64s, ai_onnx_ml_OneHotEncoder::cats_strings,
    ai_onnx_ml_OneHotEncoder::zeros; };
struct OfOpai_onnx_ml_Scaler : tyke::ops::ai_onnx_ml_Scaler { using ai_onnx_ml_Scaler::offset,
    ai_onnx_ml_Scaler::scale; };
struct OfOpai_onnx_ml_SVMClassifier : tyke::ops::ai_onnx_ml_SVMClassifier { using
    ai_onnx_ml_SVMClassifier::vectors, ai_onnx_ml_SVMClassifier::vectors_per_class,
    ai_onnx_ml_SVMClassifier::coefficients, ai_onnx_ml_SVMClassifier::rho, ai_onnx_ml_SVMClassifier::prob_a,
    ai_onnx_ml_SVMClassifier::prob_b, ai_onnx_ml_SVMClassifier::classlabels_ints,
    ai_onnx_ml_SVMClassifier::classlabels_strings, ai_onnx_ml_SVMClassifier::post_transform; };
struct OfOpai_onnx_ml_SVMRegressor : tyke::ops::ai_onnx_ml_SVMRegressor { using
    ai_onnx_ml_SVMRegressor::vectors, ai_onnx_ml_SVMRegressor::coefficients, ai_onnx_ml_SVMRegressor::rho,
    ai_onnx_ml_SVMRegressor::n_supports, ai_onnx_ml_SVMRegressor::one_class,
    ai_onnx_ml_SVMRegressor::post_transform; };
struct OfOpai_onnx_ml_TreeEnsemble : tyke::ops::ai_onnx_ml_TreeEnsemble { using
    ai_onnx_ml_TreeEnsemble::tree_roots, ai_onnx_ml_TreeEnsemble::nodes_featureids,
    ai_onnx_ml_TreeEnsemble::nodes_truenodeids, ai_onnx_ml_TreeEnsemble::nodes_trueleafs,
    ai_onnx_ml_TreeEnsemble::nodes_falsenodeids, ai_onnx_ml_TreeEnsemble::nodes_falseleafs,
    ai_onnx_ml_TreeEnsemble::nodes_missing_value_tracks_true, ai_onnx_ml_TreeEnsemble::leaf_targetids,
    ai_onnx_ml_TreeEnsemble::n_targets, ai_onnx_ml_TreeEnsemble::aggregate_function,
    ai_onnx_ml_TreeEnsemble::post_transform; };
struct OfOpai_onnx_ml_TreeEnsembleClassifier : tyke::ops::ai_onnx_ml_TreeEnsembleClassifier { using
    ai_onnx_ml_TreeEnsembleClassifier::trees, ai_onnx_ml_TreeEnsembleClassifier::classlabels_int64s,
    ai_onnx_ml_TreeEnsembleClassifier::classlabels_strings, ai_onnx_ml_TreeEnsembleClassifier::post_transform;
    };
struct OfOpai_onnx_ml_TreeEnsembleRegressor : tyke::ops::ai_onnx_ml_TreeEnsembleRegressor { using
    ai_onnx_ml_TreeEnsembleRegressor::trees, ai_onnx_ml_TreeEnsembleRegressor::n_targets,
    ai_onnx_ml_TreeEnsembleRegressor::aggregate_function, ai_onnx_ml_TreeEnsembleRegressor::post_transform; };
struct OfOpai_onnx_ml_ZipMap : tyke::ops::ai_onnx_ml_ZipMap { using ai_onnx_ml_ZipMap::classlabels_int64s,
    ai_onnx_ml_ZipMap::classlabels_strings; };
struct OfOpBatchNormalization : tyke::ops::BatchNormalization { using BatchNormalization::epsilon,
    BatchNormalization::momentum, BatchNormalization::training_mode, BatchNormalization::spatial,
    BatchNormalization::plan; };
struct OfOpInstanceNormalization : tyke::ops::InstanceNormalization { using InstanceNormalization::epsilon; };
struct OfOpGroupNormalization : tyke::ops::GroupNormalization { using GroupNormalization::epsilon,
    GroupNormalization::num_groups; };
struct OfOpLayerNormalization : tyke::ops::LayerNormalization { using LayerNormalization::axis,
    LayerNormalization::epsilon; };
struct OfOpRMSNormalization : tyke::ops::RMSNormalization { using RMSNormalization::axis,
    RMSNormalization::epsilon; };
struct OfOpLpNormalization : tyke::ops::LpNormalization { using LpNormalization::axis, LpNormalization::p; };
struct OfOpLRN : tyke::ops::LRN { using LRN::alpha, LRN::beta, LRN::bias, LRN::size; };
struct OfOpMeanVarianceNormalization : tyke::ops::MeanVarianceNormalization { using
    MeanVarianceNormalization::axes; };
struct OfOpAveragePool : tyke::ops::AveragePool { using AveragePool::auto_pad, AveragePool::ceil_mode,
    AveragePool::count_include_pad, AveragePool::dilations, AveragePool::kernel_shape, AveragePool::pads,
    AveragePool::strides; };
struct OfOpGlobalLpPool : tyke::ops::GlobalLpPool { using GlobalLpPool::p; };
struct OfOpLpPool : tyke::ops::LpPool { using LpPool::auto_pad, LpPool::ceil_mode, LpPool::dilations,
    LpPool::kernel_shape, LpPool::p, LpPool::pads, LpPool::strides; };
struct OfOpMaxPool : tyke::ops::MaxPool { using MaxPool::auto_pad, MaxPool::ceil_mode, MaxPool::dilations,
    MaxPool::kernel_shape, MaxPool::pads, MaxPool::storage_order, MaxPool::strides; };
struct OfOpMaxRoiPool : tyke::ops::MaxRoiPool { using MaxRoiPool::pooled_shape, MaxRoiPool::spatial_scale; };
struct OfOpMaxUnpool : tyke::ops::MaxUnpool { using MaxUnpool::kernel_shape, MaxUnpool::pads,
    MaxUnpool::strides; };
struct OfOpRoiAlign : tyke::ops::RoiAlign { using RoiAlign::coordinate_transformation_mode, RoiAlign::mode,
    RoiAlign::output_height, RoiAlign::output_width, RoiAlign::sampling_ratio, RoiAlign::spatial_scale; };
struct OfOpDequantizeLinear : tyke::ops::DequantizeLinear { using DequantizeLinear::axis,
    DequantizeLinear::block_size, DequantizeLinear::output_dtype; };
struct OfOpQuantizeLinear : tyke::ops::QuantizeLinear { using QuantizeLinear::axis,
    QuantizeLinear::block_size, QuantizeLinear::output_dtype, QuantizeLinear::precision,
    QuantizeLinear::saturate; };
struct OfOpBernoulli : tyke::ops::Bernoulli { using Bernoulli::seed; };
struct OfOpNormalDistribution : tyke::ops::NormalDistribution { using NormalDistribution::mean,
    NormalDistribution::scale, NormalDistribution::seed; };
struct OfOpRandomNormalLike : tyke::ops::RandomNormalLike { using RandomNormalLike::distribution; };
struct OfOpRandomUniform : tyke::ops::RandomUniform { using RandomUniform::shape, RandomUniform::distribution;
    };
struct OfOpRandomUniformLike : tyke::ops::RandomUniformLike { using RandomUniformLike::distribution; };
struct OfOpDropout : tyke::ops::Dropout { using Dropout::is_test, Dropout::ratio, Dropout::seed; };
struct OfOpMultinomial : tyke::ops::Multinomial { using Multinomial::sample_size, Multinomial::seed; };
struct OfOpGRU : tyke::ops::GRU { using GRU::layer, GRU::linear_before_reset; };
struct OfOpLSTM : tyke::ops::LSTM { using LSTM::layer, LSTM::input_forget; };
struct OfOpRNN : tyke::ops::RNN { using RNN::layer; };
struct OfOpReduceMax : tyke::ops::ReduceMax { using ReduceMax::axes, ReduceMax::keepdims,
    ReduceMax::noop_with_empty_axes; };
struct OfOpReduceMin : tyke::ops::ReduceMin { using ReduceMin::axes, ReduceMin::keepdims,
    ReduceMin::noop_with_empty_axes; };
struct OfOpArgMax : tyke::ops::ArgMax { using ArgMax::axis, ArgMax::keepdims, ArgMax::select_last_index; };
struct OfOpArgMin : tyke::ops::ArgMin { using ArgMin::axis, ArgMin::keepdims, ArgMin::select_last_index; };
struct OfOpReduceLogSumExp : tyke::ops::ReduceLogSumExp { using ReduceLogSumExp::axes,
    ReduceLogSumExp::keepdims, ReduceLogSumExp::noop_with_empty_axes; };
struct OfOpReduceMean : tyke::ops::ReduceMean { using ReduceMean::axes, ReduceMean::keepdims,
    ReduceMean::noop_with_empty_axes; };
struct OfOpReduceSum : tyke::ops::ReduceSum { using ReduceSum::axes, ReduceSum::keepdims,
    ReduceSum::noop_with_empty_axes; };
struct OfOpReduceSumSquare : tyke::ops::ReduceSumSquare { using ReduceSumSquare::axes,
    ReduceSumSquare::keepdims, ReduceSumSquare::noop_with_empty_axes; };
struct OfOpReduceL1 : tyke::ops::ReduceL1 { using ReduceL1::axes, ReduceL1::keepdims,
    ReduceL1::noop_with_empty_axes; };
struct OfOpReduceL2 : tyke::ops::ReduceL2 { using ReduceL2::axes, ReduceL2::keepdims,
    ReduceL2::noop_with_empty_axes; };
struct OfOpReduceLogSum : tyke::ops::ReduceLogSum { using ReduceLogSum::axes, ReduceLogSum::keepdims,
    ReduceLogSum::noop_with_empty_axes; };
struct OfOpReduceProd : tyke::ops::ReduceProd { using ReduceProd::axes, ReduceProd::keepdims,
    ReduceProd::noop_with_empty_axes; };
struct OfOpConcatFromSequence : tyke::ops::ConcatFromSequence { using ConcatFromSequence::axis,
    ConcatFromSequence::new_axis; };
struct OfOpSplitToSequence : tyke::ops::SplitToSequence { using SplitToSequence::axis,
    SplitToSequence::keepdims; };
struct OfOpConstant : tyke::ops::Constant { using Constant::value_float, Constant::value_floats,
    Constant::value_int, Constant::value_ints, Constant::value_string, Constant::value_strings; };
struct OfOpEyeLike : tyke::ops::EyeLike { using EyeLike::k; };
struct OfOpFlatten : tyke::ops::Flatten { using Flatten::axis; };
struct OfOpReshape : tyke::ops::Reshape { using Reshape::allowzero, Reshape::shape; };
struct OfOpShapeOf : tyke::ops::ShapeOf { using ShapeOf::start, ShapeOf::end; };
struct OfOpSqueeze : tyke::ops::Squeeze { using Squeeze::axes; };
struct OfOpUnsqueeze : tyke::ops::Unsqueeze { using Unsqueeze::axes; };
struct OfOpDFT : tyke::ops::DFT { using DFT::axis, DFT::inverse, DFT::onesided; };
struct OfOpMelWeightMatrix : tyke::ops::MelWeightMatrix { using MelWeightMatrix::output_datatype; };
struct OfOpSTFT : tyke::ops::STFT { using STFT::onesided, STFT::plan; };
struct OfOpHammingWindow : tyke::ops::HammingWindow { using HammingWindow::periodic,
    HammingWindow::output_datatype; };
struct OfOpBlackmanWindow : tyke::ops::BlackmanWindow { using BlackmanWindow::periodic,
    BlackmanWindow::output_datatype; };
struct OfOpTopK : tyke::ops::TopK { using TopK::axis, TopK::largest, TopK::k; };
struct OfOpUnique : tyke::ops::Unique { using Unique::axis, Unique::sorted; };
struct OfOpStringNormalizer : tyke::ops::StringNormalizer { using StringNormalizer::case_change_action,
    StringNormalizer::is_case_sensitive, StringNormalizer::locale, StringNormalizer::stopwords; };
struct OfOpStringSplit : tyke::ops::StringSplit { using StringSplit::delimiter, StringSplit::maxsplit; };
struct OfOpTfIdfVectorizer : tyke::ops::TfIdfVectorizer { using TfIdfVectorizer::mode,
    TfIdfVectorizer::min_gram_length, TfIdfVectorizer::max_gram_length, TfIdfVectorizer::max_skip_count,
    TfIdfVectorizer::ngram_counts, TfIdfVectorizer::ngram_indexes, TfIdfVectorizer::pool_int64s,
    TfIdfVectorizer::pool_strings, TfIdfVectorizer::weights; };
struct OfOpai_onnx_preview_training_Adagrad : tyke::ops::ai_onnx_preview_training_Adagrad { using
    ai_onnx_preview_training_Adagrad::decay_factor, ai_onnx_preview_training_Adagrad::epsilon,
    ai_onnx_preview_training_Adagrad::norm_coefficient; };
struct OfOpai_onnx_preview_training_Adam : tyke::ops::ai_onnx_preview_training_Adam { using
    ai_onnx_preview_training_Adam::alpha, ai_onnx_preview_training_Adam::beta,
    ai_onnx_preview_training_Adam::epsilon, ai_onnx_preview_training_Adam::norm_coefficient,
    ai_onnx_preview_training_Adam::norm_coefficient_post; };
struct OfOpai_onnx_preview_training_Momentum : tyke::ops::ai_onnx_preview_training_Momentum { using
    ai_onnx_preview_training_Momentum::mode, ai_onnx_preview_training_Momentum::alpha,
    ai_onnx_preview_training_Momentum::beta, ai_onnx_preview_training_Momentum::norm_coefficient; };
struct OfKernelDef : tyke::KernelDef { using KernelDef::Constraint, KernelDef::constraints,
    KernelDef::data_types, KernelDef::deterministic, KernelDef::domain, KernelDef::fault,
    KernelDef::max_constraints, KernelDef::may_overwrite, KernelDef::name, KernelDef::open_ended,
    KernelDef::provider, KernelDef::since, KernelDef::until; };
struct OfKernelDefBuilder : tyke::KernelDefBuilder { using KernelDefBuilder::build,
    KernelDefBuilder::data_types, KernelDefBuilder::deterministic, KernelDefBuilder::domain,
    KernelDefBuilder::in_place, KernelDefBuilder::provider, KernelDefBuilder::since,
    KernelDefBuilder::type_constraint, KernelDefBuilder::versions; };
struct OfKernelRegistry : tyke::KernelRegistry { using KernelRegistry::add, KernelRegistry::find; };
struct OfSelection : tyke::Selection { using Selection::has, Selection::only, Selection::operator_count,
    Selection::types_of, Selection::with, Selection::without; };
struct OfCell : tyke::Cell { using Cell::domain, Cell::op, Cell::since, Cell::type, Cell::variable; };
struct OfSupport : tyke::Support { using Support::built, Support::in_spec, Support::supported; };
struct OfLimits : tyke::Limits { using Limits::depth, Limits::memory, Limits::rank, Limits::time,
    Limits::trips; };
struct OfSessionOptions : tyke::SessionOptions { using SessionOptions::cancel, SessionOptions::executor,
    SessionOptions::limits, SessionOptions::log, SessionOptions::passes, SessionOptions::providers,
    SessionOptions::strict, SessionOptions::threads; };
struct OfNodeTime : tyke::NodeTime { using NodeTime::calls, NodeTime::node, NodeTime::seconds; };
struct OfRunOptions : tyke::RunOptions { using RunOptions::cancel, RunOptions::output_buffers,
    RunOptions::profile; };
struct OfProvider : tyke::Provider { using Provider::claim, Provider::compile, Provider::name; };
struct OfNamedValue : tyke::NamedValue { using NamedValue::name, NamedValue::value; };
struct OfSession : tyke::Session { using Session::create, Session::graph, Session::inputs, Session::outputs,
    Session::run, Session::run_into, Session::run_named; };
struct OfElementSet : tyke::ElementSet { using ElementSet::Iterator, ElementSet::all, ElementSet::begin,
    ElementSet::bits, ElementSet::contains, ElementSet::empty, ElementSet::end, ElementSet::from_bits,
    ElementSet::size; };
struct OfValueType : tyke::ValueType { using ValueType::container, ValueType::element, ValueType::known; };
struct OfOmitted : tyke::Omitted { using Omitted::value_type; };
}

namespace enumerators {
namespace of_Severity {
using E = tyke::Severity;
constexpr E all[]{E::info, E::warning};
}
namespace of_Dispatch {
using E = tyke::Dispatch;
constexpr E all[]{E::as_stored, E::blockwise, E::by_size, E::widened};
}
namespace of_Code {
using E = tyke::Code;
constexpr E all[]{E::bad_argument, E::invalid_model, E::not_built, E::ok, E::run_failed, E::unsupported};
}
namespace of_SchemaSource {
using E = tyke::SchemaSource;
constexpr E all[]{E::create, E::existing, E::reuse_or_create};
}
namespace of_OperatorStatus {
using E = tyke::OperatorStatus;
constexpr E all[]{E::experimental, E::stable};
}
namespace of_Pass {
using E = tyke::Pass;
constexpr E all[]{E::fold_batch_norm, E::fold_constants, E::fold_shapes, E::fold_transposes,
    E::fuse_attention, E::fuse_conv, E::fuse_gelu, E::fuse_layer_norm, E::fuse_matmul, E::fuse_rms_norm,
    E::inline_functions, E::merge_duplicates, E::remove_dead_code, E::remove_no_ops};
}
namespace of_AttributeKind {
using E = tyke::AttributeKind;
constexpr E all[]{E::floating, E::floats, E::graph, E::graphs, E::integer, E::integers, E::sparse_tensor,
    E::sparse_tensors, E::string, E::strings, E::tensor, E::tensors, E::type, E::types, E::undefined};
}
namespace of_ElementType {
using E = tyke::ElementType;
constexpr E all[]{E::bfloat16, E::boolean, E::complex128, E::complex64, E::float16, E::float32, E::float4e2m1,
    E::float64, E::float8e4m3fn, E::float8e4m3fnuz, E::float8e5m2, E::float8e5m2fnuz, E::float8e8m0, E::int16,
    E::int2, E::int32, E::int4, E::int64, E::int8, E::string, E::uint16, E::uint2, E::uint32, E::uint4,
    E::uint64, E::uint8, E::undefined};
}
namespace of_Overflow {
using E = tyke::Overflow;
constexpr E all[]{E::saturate, E::special};
}
namespace of_Profile {
using E = tyke::Profile;
constexpr E all[]{E::balanced, E::float32, E::full};
}
namespace of_Container {
using E = tyke::Container;
constexpr E all[]{E::int64_map, E::int64_map_sequence, E::optional_sequence, E::optional_tensor, E::sequence,
    E::string_map, E::string_map_sequence, E::tensor};
}
namespace of_OpName {
using E = tyke::OpName;
constexpr E all[]{E::Abs, E::Acos, E::Acosh, E::Add, E::AffineGrid, E::And, E::ArgMax, E::ArgMin, E::Asin,
    E::Asinh, E::Atan, E::Atanh, E::Attention, E::AveragePool, E::BatchNormalization, E::Bernoulli,
    E::BitCast, E::BitShift, E::BitwiseAnd, E::BitwiseNot, E::BitwiseOr, E::BitwiseXor, E::BlackmanWindow,
    E::Cast, E::CastLike, E::CausalConvWithState, E::Ceil, E::Celu, E::CenterCropPad, E::Clip, E::Col2Im,
    E::Compress, E::Concat, E::ConcatFromSequence, E::Constant, E::ConstantOfShape, E::Conv, E::ConvInteger,
    E::ConvTranspose, E::Cos, E::Cosh, E::CumProd, E::CumSum, E::DFT, E::DeformConv, E::DepthToSpace,
    E::DequantizeLinear, E::Det, E::Div, E::Dropout, E::DynamicQuantizeLinear, E::Einsum, E::Elu, E::Equal,
    E::Erf, E::Exp, E::Expand, E::EyeLike, E::Flatten, E::Floor, E::GRU, E::Gather, E::GatherElements,
    E::GatherND, E::Gelu, E::Gemm, E::GlobalAveragePool, E::GlobalLpPool, E::GlobalMaxPool, E::Greater,
    E::GreaterOrEqual, E::GridSample, E::GroupNormalization, E::HammingWindow, E::HannWindow, E::HardSigmoid,
    E::HardSwish, E::Hardmax, E::Identity, E::If, E::ImageDecoder, E::InstanceNormalization, E::IsInf,
    E::IsNaN, E::LRN, E::LSTM, E::LayerNormalization, E::LeakyRelu, E::Less, E::LessOrEqual,
    E::LinearAttention, E::Log, E::LogSoftmax, E::Loop, E::LpNormalization, E::LpPool, E::MatMul,
    E::MatMulInteger, E::Max, E::MaxPool, E::MaxRoiPool, E::MaxUnpool, E::Mean, E::MeanVarianceNormalization,
    E::MelWeightMatrix, E::Min, E::Mish, E::Mod, E::Mul, E::Multinomial, E::Neg, E::NegativeLogLikelihoodLoss,
    E::NonMaxSuppression, E::NonZero, E::Not, E::OneHot, E::Optional, E::OptionalGetElement,
    E::OptionalHasElement, E::Or, E::PRelu, E::Pad, E::Pow, E::QLinearConv, E::QLinearMatMul,
    E::QuantizeLinear, E::RMSNormalization, E::RNN, E::RandomNormal, E::RandomNormalLike, E::RandomUniform,
    E::RandomUniformLike, E::Range, E::Reciprocal, E::ReduceL1, E::ReduceL2, E::ReduceLogSum,
    E::ReduceLogSumExp, E::ReduceMax, E::ReduceMean, E::ReduceMin, E::ReduceProd, E::ReduceSum,
    E::ReduceSumSquare, E::RegexFullMatch, E::Relu, E::Reshape, E::Resize, E::ReverseSequence, E::RoiAlign,
    E::RotaryEmbedding, E::Round, E::STFT, E::Scan, E::Scatter, E::ScatterElements, E::ScatterND, E::Selu,
    E::SequenceAt, E::SequenceConstruct, E::SequenceEmpty, E::SequenceErase, E::SequenceInsert,
    E::SequenceLength, E::SequenceMap, E::Shape, E::Shrink, E::Sigmoid, E::Sign,
    E::SimplifiedLayerNormalization, E::Sin, E::Sinh, E::Size, E::Slice, E::Softmax,
    E::SoftmaxCrossEntropyLoss, E::Softplus, E::Softsign, E::SpaceToDepth, E::Split, E::SplitToSequence,
    E::Sqrt, E::Squeeze, E::StringConcat, E::StringNormalizer, E::StringSplit, E::Sub, E::Sum, E::Swish,
    E::Tan, E::Tanh, E::TensorScatter, E::TfIdfVectorizer, E::ThresholdedRelu, E::Tile, E::TopK, E::Transpose,
    E::Trilu, E::Unique, E::Unsqueeze, E::Upsample, E::Where, E::Xor, E::ai_onnx_ml_ArrayFeatureExtractor,
    E::ai_onnx_ml_Binarizer, E::ai_onnx_ml_CastMap, E::ai_onnx_ml_CategoryMapper,
    E::ai_onnx_ml_DictVectorizer, E::ai_onnx_ml_FeatureVectorizer, E::ai_onnx_ml_Imputer,
    E::ai_onnx_ml_LabelEncoder, E::ai_onnx_ml_LinearClassifier, E::ai_onnx_ml_LinearRegressor,
    E::ai_onnx_ml_Normalizer, E::ai_onnx_ml_OneHotEncoder, E::ai_onnx_ml_SVMClassifier,
    E::ai_onnx_ml_SVMRegressor, E::ai_onnx_ml_Scaler, E::ai_onnx_ml_TreeEnsemble,
    E::ai_onnx_ml_TreeEnsembleClassifier, E::ai_onnx_ml_TreeEnsembleRegressor, E::ai_onnx_ml_ZipMap,
    E::ai_onnx_preview_FlexAttention, E::ai_onnx_preview_training_Adagrad, E::ai_onnx_preview_training_Adam,
    E::ai_onnx_preview_training_Gradient, E::ai_onnx_preview_training_Momentum, E::com_microsoft_Attention,
    E::com_microsoft_BiasGelu, E::com_microsoft_EmbedLayerNormalization, E::com_microsoft_FastGelu,
    E::com_microsoft_GatherBlockQuantized, E::com_microsoft_Gelu, E::com_microsoft_GroupQueryAttention,
    E::com_microsoft_MatMulNBits, E::com_microsoft_MultiHeadAttention, E::com_microsoft_QuickGelu,
    E::com_microsoft_RotaryEmbedding, E::com_microsoft_SkipLayerNormalization,
    E::com_microsoft_SkipSimplifiedLayerNormalization, E::com_microsoft_Tokenizer, E::tyke_Attention,
    E::tyke_ChannelsLastConv, E::tyke_ChannelsLastPool, E::tyke_ChannelsLastQLinearConv,
    E::tyke_DequantizedMatMul, E::tyke_FusedConv, E::tyke_FusedMatMul, E::tyke_Gelu,
    E::tyke_LayerNormalization, E::tyke_RMSNormalization, E::tyke_ScaledMatMulInteger};
}
}
