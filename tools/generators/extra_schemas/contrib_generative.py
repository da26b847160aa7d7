"""ONNX Runtime's operators for published generative models. Everything that it documents is listed."""

from ..schemas import contrib

FLOATS = "float16 bfloat16 float"
FLOAT = "tensor(float)"
EXPERTS = (
    "activation_alpha:float activation_beta:float activation_type:string k:int normalize_routing_weights:int"
    " swiglu_fusion:int swiglu_limit:float swiglu_limit_after_activation:int use_sparse_mixer:int"
)

SCHEMAS = [
    contrib(
        "MatMulBnb4",
        "A:T1 B:T2 absmax:T1",
        "Y:T1",
        "K:int! N:int! block_size:int! quant_type:int! training_mode:int transB:int",
        T1=FLOATS,
        T2="uint8",
    ),
    contrib(
        "GatherPacked",
        "data:T1 indices:Tind",
        "output:T2",
        "K:int! output_dtype:int packed_type:int!",
        T1="uint8",
        T2=FLOATS,
        Tind="int32 int64",
    ),
    contrib(
        "MoE",
        "input:T router_probs:T fc1_experts_weights:T fc1_experts_bias:T? fc2_experts_weights:T"
        " fc2_experts_bias:T? fc3_experts_weights:T? fc3_experts_bias:T?",
        "output:T",
        EXPERTS,
        T=FLOATS,
    ),
    contrib(
        "QMoE",
        "input:T router_probs:T fc1_experts_weights:T1 fc1_scales:T2? fc1_experts_bias:T? fc2_experts_weights:T1"
        " fc2_scales:T2? fc2_experts_bias:T? fc3_experts_weights:T1? fc3_scales:T2? fc3_experts_bias:T?"
        f" fc1_zero_points:T1? fc2_zero_points:T1? fc3_zero_points:T1? router_weights:T? fc1_global_scale:{FLOAT}?"
        f" fc2_global_scale:{FLOAT}? fc1_act_scale:{FLOAT}? fc2_act_scale:{FLOAT}? fc1_act_block_scale:T2?"
        " fc2_act_block_scale:T2?",
        "output:T",
        f"{EXPERTS} accuracy_level:int block_size:int expert_weight_bits:int fc1_expert_weight_bits:int"
        " fc2_expert_weight_bits:int fc3_expert_weight_bits:int quant_type:string weights_prepacked:int",
        T=FLOATS,
        T1="uint8 float8e4m3fn",
        T2=f"{FLOATS} float8e8m0 float8e4m3fn",
    ),
    contrib(
        "MoEGroupRouter",
        f"logits:T expert_bias:{FLOAT} projection_weight:T?",
        f"router_probs:T? selection_scores:{FLOAT}? router_weights:{FLOAT}?",
        "group_topk:int n_group:int router_sentinel:float top_k:int! topk_group:int",
        T=FLOATS,
    ),
    contrib(
        "CausalConvWithState",
        "input:T weight:T bias:T? past_state:T?",
        "output:T present_state:T state_update:T?",
        "activation:string channels_last:int dilation:int input_channel_offset:int input_channels:int ndim:int"
        " state_channels_last:int state_length:int state_update_capacity:int state_window:int",
        T=FLOATS,
    ),
    contrib(
        "VarlenCausalConvWithState",
        "input:T weight:T cumulative_sequence_length:M bias:T? initial_state:T capture_count:M? kernel_delta:T?"
        " previous_mask:T?",
        "output:T final_state:T state_update:T?",
        "activation:string delta_offset:int dilation:int group_size:int state_update_capacity:int",
        T=FLOATS,
        M="int32",
    ),
    contrib(
        "LinearAttention",
        "query:T key:T value:T past_state:S? decay:T? beta:T?",
        "output:T present_state:S",
        "chunk_size:int kv_num_heads:int! q_num_heads:int! scale:float state_window:int update_rule:string",
        T=FLOATS,
        S=FLOATS,
    ),
    contrib("LinearAttentionGate", f"a:T dt_bias:{FLOAT} decay_scale:{FLOAT} b:T?", "decay:T beta:T?", T=FLOATS),
    contrib(
        "GatedDeltaNet",
        f"query:T key:T? value:T? cu_seqlens:TI? decay:TG? beta:TG? initial_state:{FLOAT}? a_log:{FLOAT}?"
        f" dt_bias:{FLOAT}? capture_count:TI? state_update_active:TI?",
        f"output:T final_state:{FLOAT}? state_update:{FLOAT}?",
        "beta_activation:string chunk_size:int gate_activation:string gate_lower_bound:float qk_l2_norm:int"
        " scale:float state_update_capacity:int update_rule:string",
        T=FLOATS,
        TG=FLOATS,
        TI="int32",
    ),
    contrib("GatedRMSNorm", "X:T scale:T gate:T", "Y:T", "activation:string epsilon:float", T=FLOATS),
    contrib("BranchwiseRMSNorm", "X:T scale:M?", "Y:T", "epsilon:float num_branches:int", T=FLOATS, M=FLOATS),
    contrib("GatedAdd", "X:T Y:T gate:T gate_weight:T?", "output:T", T=FLOATS),
    contrib("ScaledSiLU", "X:T scale:M?", "Y:T", "alpha:float", T=FLOATS, M=FLOATS),
    contrib(
        "MRotaryEmbedding",
        "input:T position_ids:M cos_cache:T sin_cache:T",
        "output:T",
        "interleaved:int is_packed_batching:int mrope_layout:int mrope_section:ints! num_heads:int"
        " rotary_embedding_dim:int scale:float",
        T=FLOATS,
        M="int64",
    ),
]
