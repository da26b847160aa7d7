"""ONNX Runtime's attention operators. Everything that it documents is listed, so what tyke lacks is `unsupported`."""

from ..schemas import extra

FLOATS = "float16 bfloat16 float"

SCHEMAS = [
    extra(
        "com.microsoft",
        "Attention",
        1,
        types={"T": FLOATS, "M": "int32"},
        inputs="input:T weights:T bias:T? mask_index:M? past:T? attention_bias:T? past_sequence_length:M?",
        outputs="output:T present:T?",
        attributes="do_rotary:int mask_filter_value:float num_heads:int! past_present_share_buffer:int"
        " qkv_hidden_sizes:ints rotary_embedding_dim:int scale:float unidirectional:int",
    ),
    extra(
        "com.microsoft",
        "GroupQueryAttention",
        1,
        types={"T": FLOATS, "T_CACHE": f"{FLOATS} int8 uint8 float8e4m3fn", "M": "int32"},
        inputs="query:T key:T? value:T? past_key:T_CACHE? past_value:T_CACHE? seqlens_k:M total_sequence_length:M"
        " cos_cache:T? sin_cache:T? position_ids:tensor(int64)? attention_bias:T? head_sink:T?"
        " k_scale:tensor(float)? v_scale:tensor(float)? q_norm_weight:T? k_norm_weight:T? query_seqlens:M?",
        outputs="output:T present_key:T_CACHE? present_value:T_CACHE? output_qk:T?",
        attributes="causal:int do_rotary:int k_norm_epsilon:float k_quant_type:string kv_cache_bit_width:int"
        " kv_num_heads:int! local_window_size:int num_heads:int! q_norm_epsilon:float qk_norm_epsilon:float"
        " qk_output:int rotary_interleaved:int scale:float sliding_window_cache:int smooth_softmax:int softcap:float"
        " v_quant_type:string",
    ),
    extra(
        "com.microsoft",
        "MultiHeadAttention",
        1,
        types={"T": FLOATS, "QK": FLOATS, "M": "int32"},
        inputs="query:T key:T? value:T? bias:T? key_padding_mask:M? attention_bias:T? past_key:T? past_value:T?"
        " past_sequence_length:M? cache_indirection:M?",
        outputs="output:T present_key:T? present_value:T? qk:QK?",
        attributes="mask_filter_value:float num_heads:int! scale:float unidirectional:int",
    ),
    extra(
        "com.microsoft",
        "RotaryEmbedding",
        1,
        types={"T": FLOATS, "M": "int64"},
        inputs="input:T position_ids:M cos_cache:T sin_cache:T",
        outputs="output:T",
        attributes="interleaved:int is_packed_batching:int num_heads:int rotary_embedding_dim:int scale:float",
    ),
]
