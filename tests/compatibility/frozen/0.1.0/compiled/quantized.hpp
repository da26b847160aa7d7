// Written by `tyke compile`; do not edit. It needs tyke's and xsimd's headers, and links nothing.
// clang-format off
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <tyke/compiled_v1.hpp>
#include TYKE_COMPILED_V1_OPERATOR(Add)
#include TYKE_COMPILED_V1_OPERATOR(Cast)
#include TYKE_COMPILED_V1_OPERATOR(Conv)
#include TYKE_COMPILED_V1_OPERATOR(DequantizeLinear)
#include TYKE_COMPILED_V1_OPERATOR(DynamicQuantizeLinear)
#include TYKE_COMPILED_V1_OPERATOR(GlobalAveragePool)
#include TYKE_COMPILED_V1_OPERATOR(MatMulInteger)
#include TYKE_COMPILED_V1_OPERATOR(Mul)
#include TYKE_COMPILED_V1_OPERATOR(QuantizeLinear)
#include TYKE_COMPILED_V1_OPERATOR(Relu)
#include TYKE_COMPILED_V1_OPERATOR(tyke_FusedConv)
#include TYKE_COMPILED_V1_OPERATOR(tyke_FusedMatMul)

static_assert(std::endian::native == std::endian::little, "the weights are little-endian");

namespace quantized {

// "c0": float[]
alignas(16) inline constexpr char weight_0[] =
    "o\22\3<";

// "c1": uint8[]
alignas(16) inline constexpr char weight_1[] =
    "\200";

// "c2": float[]
alignas(16) inline constexpr char weight_2[] =
    "o\22\3<";

// "c3": uint8[]
alignas(16) inline constexpr char weight_3[] =
    "\200";

// "v2": float[8, 4, 3, 3]
alignas(16) inline constexpr char weight_4[] =
    "4\375\4=%(\320<\213\251\15>\342U\26\276\217\256\247\275U\346!\275\3779\31>\52\220\35\276"
    "n\305\212\274n\305\12\274\3\0773\276%(\320\274\230\270[=\230\270\333\274\250\215\220\275\364i\376<"
    "\365\3141>n\305\12\2768\2\237\275Gt >\342U\226\275Q\341\207=\230\270[\275c\365\357="
    "\364i\376<\266\377\21>\353_J=\200\331\362<n\305\212\273\236 )\276|7\14\276\33\36\234="
    "%(P=%(\320<\213\251\15\276c\365\357=\264\245\315=9--<\204x\252\275\207x\330="
    "\353\341\1<\337\322+>\222\207\227\275\264\245M\275iZ\320=[K\343\275\230\207s\275\222\207\27\275"
    "\374\360\234=\356\341\257=J<\310=eZ\242\274\374\360\34=\2\361\370<\301\264\272=\220\207\0\276"
    "\2\361x\275\374\360\234=\264\245\315\275\222\207\227\275\32\17%>\322\303\325\275\337\322+>\267\245\373="
    ".\36\356\2759-\255<\230\207s\2759-\255\273\222\207\27=\11\0\12>\335\322\24>si\17\276"
    "\373\202\362\275z\337\223=6\317\335\275\321 \202\275\321 \2=\27x\365\275\346Q:>\355\25\205="
    "\252\5\317\275\252\5O\275R\304`=kW~\275\312\1347=\260\30'>r\33I\275n\271\343\275"
    "\6\251\242\275B\365\215;\42\236\245< \3552\276\32\332Z=kW\376\275:1C=^\352\20>"
    "\212\256\346\275\32\332\332=\4\370/\276\42\236\245<kW~=\306\372\321\275\342\357\324=\222r\261<"
    "3m\370\274\312\1347\276\227\205\11\276\352\263\237=|\12\371\274\1\256\216=q\16\31>\25\370\77="
    "\305\326\240=\35F\21=\222M\204\275\363a\15\276Uv\26=\31\237\250\275\227\242\373\275L(\305<"
    "\35F\21=\345\25\14\27557+=\323\42\42>57\253=\345\25\14>\1\256\16\276\270\341\346\275"
    "\335\307:\275\14\252\356<v\265\201=v\265\201=\256\345\6>(B\361\275,\351\331\275|\12y\275"
    "H\201\334\275\1\256\216=\234I\344\274\222M\4>\1\256\216\275\274\210O\275\222M\204\275Q\317\255\275"
    "\3454\331=6\271\314=\34\323\201\275\10\264\333<C,\362= \255\357\273\212\223\0>z\312\232\275"
    "\222\303\256\275\364\20\10\276L\305)=\350\212\31\2766\271\314\275\360\272\307<4\314\225\274\315;\305\275"
    " \255o;\306\13\27>\350\212\31>\254\251\371\275\343G\242= \255o\274\330\3013\274b\321\6\275"
    "\302\265\326=L\305\251\275\10\264\333<\235I\235=\10\264\333\274\36\3008=C,\362\275\356\315\220="
    "\254\251y\275\77R\4\276\34\323\201\275d\276=\275\246\202\42=\326\257\257;\323\252\272=\13\347\246\274"
    "\231i\331=\224x\0\276\320\245E\275pK\253\275\340\303\3\275^(\370=h<\314\275\6\335\274\275"
    "6\12\312\274\320\245\305=_A\11\276;\24\264=\16\354\233=+\366\365\274\224x\0\276\253\214\14\274"
    "1\0`=nF\266=8\17\277\2756\12J=+\366u<\6\335\274=a-m=\20\361\220="
    "\3\330\307=f7W=a-\355\274\311\226\346=+\366u<;\24\264=\376\315\335\275;\24\264\275"
    "\134bI<\215(\204=\324=\361=\225C\334\275C\376\300=\337m\237\274\324=\361=\217\52\332\274"
    "\242u\340=\337m\237\275\370\321'\275\301\362\352=\206\17\2>\211\21\330\2757\314\274\275\215(\4\276"
    "\273\331\350=7\314<\275\223A\6<\12\34\3>\36h\264=\364\272{\275\223A\6\275\0216\260="
    "\223A\206\272\13\35\256\275\310\13\355=\52\232\270<\277\360\224=\341o\365=\301\362\352<\265\300f="
    "=\345\276=\3\3\1>\305\11\27<\337m\237<<\323x=\134\3601>\20\341\212\274<\323\370="
    "C\353\244\275\347l\315=\308\17\276\308\17>{@m\275\326\276D=W\245\3\276\370\32V\275"
    "y\1\25\276\222\6\42<\264b3>7\210\312\275\243\264\252\275\347l\315=j\222\344\275\334\11\363\275"
    "H6\323\275\32w\347<\25,\271:\230QP<\254\13/\276\235\234~=\20\341\212\275v\365\276="
    "\214\356\365=\308\17\276\321s\226\275\25,9=+%\360\275\235\234\376\274Y\344[\275\363\317'=";

// "c7": float[8]
alignas(16) inline constexpr char weight_5[] =
    "\217h\310>\267\351\33\277\255\224q\77&B\257>\365\270\177=\211\256.\77g\331\334\274D\17E\275";

// "c8": float[]
alignas(16) inline constexpr char weight_6[] =
    "\12\327#<";

// "c9": uint8[]
alignas(16) inline constexpr char weight_7[] =
    "\000";

// "c10": float[]
alignas(16) inline constexpr char weight_8[] =
    "\12\327#<";

// "c11": uint8[]
alignas(16) inline constexpr char weight_9[] =
    "\000";

// "v7": float[8, 8, 1, 1]
alignas(16) inline constexpr char weight_10[] =
    "\332\343\16>\231\276\30\2766\247\342\275v\314X\276\366\201\354\274\32\11\5>xa1>v\314X>"
    "\220\201a\276\356s\0>|j(\276\303e\274\275\303e\274\275M\361X=\257N\203=A\2606="
    "Z~\231\276Z~\231>\222\350x>^h\240\275u G=\212\24k\276n\20\274=N\300\204>"
    "s\266\205>@\314w>\235\236\212\276\262\22\215\276\3464\23>J\352<\276t\322A\276\267\275\253="
    "\232\374\245\276\360V[>O\15s\276\2\17\240=\221\240\303=\353(j\276\3233\224\275\7=\221\276"
    "\327\216\272>B$\302;~\201\210\276R\255r>\217\129>\312hZ\276u\276\370\275\230\316\243\276"
    "\313\366\35=N\256\22=\352\310\240\276\225\327^\276\322e\7\275\254$\233\276\205\343.>}tE>"
    "\360\30\5>\237\354M>1^A>\15\226\202\275\15\226\2\275\360\30\5\276d\362R\276{$\17\276";

// "c15": float[8]
alignas(16) inline constexpr char weight_11[] =
    "\276\300}>\2077<>%\202\243\276\254\205\311\276-c\273=m\23f>K\352b>\240\362o\276";

// "c16": float[]
alignas(16) inline constexpr char weight_12[] =
    "\12\327\243<";

// "c17": uint8[]
alignas(16) inline constexpr char weight_13[] =
    "\200";

// "c18": float[]
alignas(16) inline constexpr char weight_14[] =
    "\12\327\243<";

// "c19": uint8[]
alignas(16) inline constexpr char weight_15[] =
    "\200";

// "c20": float[]
alignas(16) inline constexpr char weight_16[] =
    "\12\327\243<";

// "c21": uint8[]
alignas(16) inline constexpr char weight_17[] =
    "\000";

// "c22": float[]
alignas(16) inline constexpr char weight_18[] =
    "\12\327\243<";

// "c23": uint8[]
alignas(16) inline constexpr char weight_19[] =
    "\000";

// "c24": int8[8, 16]
alignas(16) inline constexpr char weight_20[] =
    "\355\21\17|\256\356\266W\16\225\260`\361q\230\303\14\204\344\374\275\257mx\0e\374u\214\32\213\004"
    "bU\267'\253\300\355o,\361\265F\27\0'\257j\314\372\23\255\245\372\204\33\357\275C\324\35\266\323"
    " 7$\374\301\177iF\313T\24\303H\247\24\263\223\357\362\3\202\262\225G\215^\267\321\326\2\336\030"
    "\3419}\246\237\310\264;9\21~f{\363\16\350\310\317>\274\246&\12\304\316\134\213\306\17,\23\021";

// "c25": int8[]
alignas(16) inline constexpr char weight_21[] =
    "\000";

// "c26": float[]
alignas(16) inline constexpr char weight_22[] =
    "o\22\203;";

// "c27": float[16]
alignas(16) inline constexpr char weight_23[] =
    "\264\212\203>\21tJ\77F\367(\277`K3\277\10\226A\277\374\334X\277\3245\214=I%+\277"
    "\35E\35\77dlt\277\10g\200\276X\203[\2754#\21\277R\215\223\276H\356\15\277th\337\276";

// "v24": float[16, 4]
alignas(16) inline constexpr char weight_24[] =
    "\246\233D\275\213l\247>o\22\303>%\6\201\275\16-\262\275\16-\262\275\370S\343\2751\10\254="
    "\33/\335=%\6\1>\254\34Z>m\347\373=}\0775\276\345\320\242\276\2+\207\275%\6\201="
    "\345\320\242>\354Q8>\337O\15\276gff>\220\302\365=\337O\215=\250\306\213>Nb\220\276"
    "\246\233\304\273\345\320\242\276\311v>>q=\12\276>\12W>\213l\247>\250\306\213>1\10\254\274"
    "\311v\276=\321\42\233>+\207\226\276\220\302\365\274\345\320\42\276\25\256G>\311v\276>\246\233D\274"
    "\274t\23\275\345\320\42>7\211A\276Nb\20\276\134\217\202\276b\20\230>\246\233\304;\354Q8\276"
    "\311v\276=7\211\301\276`\345\320\2751\10,>}\77\265>q=\12>\205\353\221\276\220\302\365="
    "\303\365(>\274t\23>\337O\215\276\2+\207=1\10\254\275+\207\226\276\222\355\274>\224\30\4>";

// "c31": float[4]
alignas(16) inline constexpr char weight_25[] =
    "\36\237|\277kb\42\277\201\12\42\276y\31y\276";

inline constexpr std::size_t tensor_bytes = 7488;
inline constexpr std::size_t arena_bytes = tensor_bytes + tyke::compiled::v1::scratch_bytes(15296, "avx512vnni");

/// Runs the model. No two arguments may overlap.
/// - input_0 is "x0": float[2, 4, 6, 6]
/// - output_0 is "v26": float[2, 4]
/// - arena is `arena_bytes` of working memory, aligned to 64
inline tyke::Status run([[maybe_unused]] const float* input_0, float* output_0, std::byte* arena) {
  namespace v1 = tyke::compiled::v1;
  using Type [[maybe_unused]] = v1::Type;
  v1::Steps steps(arena + tensor_bytes, arena_bytes - tensor_bytes);
  steps.call<v1::ops::QuantizeLinear, 13, Type::float32, Type::uint8>(
      {},
      {{Type::float32, v1::ints<2, 4, 6, 6>, input_0}, {Type::float32, v1::ints<>, weight_0}, {Type::uint8, v1::ints<>, weight_1}},
      {{Type::uint8, v1::ints<2, 4, 6, 6>, arena + 0}});
  steps.call<v1::ops::DequantizeLinear, 13, Type::uint8>(
      {},
      {{Type::uint8, v1::ints<2, 4, 6, 6>, arena + 0}, {Type::float32, v1::ints<>, weight_2}, {Type::uint8, v1::ints<>, weight_3}},
      {{Type::float32, v1::ints<2, 4, 6, 6>, arena + 320}});
  steps.call<v1::ops::tyke_FusedConv, 1, Type::float32>(
      {{"pads", v1::ints<1, 1, 1, 1>}, {"activation", "Relu"}},
      {{Type::float32, v1::ints<2, 4, 6, 6>, arena + 320}, {Type::float32, v1::ints<8, 4, 3, 3>, weight_4}, {Type::float32, v1::ints<8>, weight_5}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 1472}});
  steps.call<v1::ops::QuantizeLinear, 13, Type::float32, Type::uint8>(
      {},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 1472}, {Type::float32, v1::ints<>, weight_6}, {Type::uint8, v1::ints<>, weight_7}},
      {{Type::uint8, v1::ints<2, 8, 6, 6>, arena + 0}});
  steps.call<v1::ops::DequantizeLinear, 13, Type::uint8>(
      {},
      {{Type::uint8, v1::ints<2, 8, 6, 6>, arena + 0}, {Type::float32, v1::ints<>, weight_8}, {Type::uint8, v1::ints<>, weight_9}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 576}});
  steps.call<v1::ops::Conv, 11, Type::float32>(
      {{"pads", v1::ints<0, 0, 0, 0>}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 576}, {Type::float32, v1::ints<8, 8, 1, 1>, weight_10}, {Type::float32, v1::ints<8>, weight_11}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 2880}});
  steps.call<v1::ops::QuantizeLinear, 13, Type::float32, Type::uint8>(
      {},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 2880}, {Type::float32, v1::ints<>, weight_12}, {Type::uint8, v1::ints<>, weight_13}},
      {{Type::uint8, v1::ints<2, 8, 6, 6>, arena + 0}});
  steps.call<v1::ops::DequantizeLinear, 13, Type::uint8>(
      {},
      {{Type::uint8, v1::ints<2, 8, 6, 6>, arena + 0}, {Type::float32, v1::ints<>, weight_14}, {Type::uint8, v1::ints<>, weight_15}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 2880}});
  steps.call<v1::ops::Add, 14, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 2880}, {Type::float32, v1::ints<2, 8, 6, 6>, arena + 576}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 5184}});
  steps.call<v1::ops::Relu, 14, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 5184}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 0}});
  steps.call<v1::ops::QuantizeLinear, 13, Type::float32, Type::uint8>(
      {},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 0}, {Type::float32, v1::ints<>, weight_16}, {Type::uint8, v1::ints<>, weight_17}},
      {{Type::uint8, v1::ints<2, 8, 6, 6>, arena + 2304}});
  steps.call<v1::ops::DequantizeLinear, 13, Type::uint8>(
      {},
      {{Type::uint8, v1::ints<2, 8, 6, 6>, arena + 2304}, {Type::float32, v1::ints<>, weight_18}, {Type::uint8, v1::ints<>, weight_19}},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 0}});
  steps.call<v1::ops::GlobalAveragePool, 1, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 8, 6, 6>, arena + 0}},
      {{Type::float32, v1::ints<2, 8, 1, 1>, arena + 2304}});
  steps.call<v1::ops::DynamicQuantizeLinear, 11, Type::float32, Type::uint8>(
      {},
      {{Type::float32, v1::ints<2, 8>, arena + 2304}},
      {{Type::uint8, v1::ints<2, 8>, arena + 0}, {Type::float32, v1::ints<>, arena + 64}, {Type::uint8, v1::ints<>, arena + 128}});
  steps.call<v1::ops::MatMulInteger, 10, Type::uint8, Type::int8>(
      {},
      {{Type::uint8, v1::ints<2, 8>, arena + 0}, {Type::int8, v1::ints<8, 16>, weight_20}, {Type::uint8, v1::ints<>, arena + 128}, {Type::int8, v1::ints<>, weight_21}},
      {{Type::int32, v1::ints<2, 16>, arena + 192}});
  steps.call<v1::ops::Cast, 13, Type::float32, Type::int32>(
      {{"to", 1}},
      {{Type::int32, v1::ints<2, 16>, arena + 192}},
      {{Type::float32, v1::ints<2, 16>, arena + 320}});
  steps.call<v1::ops::Mul, 14, Type::float32>(
      {},
      {{Type::float32, v1::ints<>, arena + 64}, {Type::float32, v1::ints<>, weight_22}},
      {{Type::float32, v1::ints<>, arena + 0}});
  steps.call<v1::ops::Mul, 14, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 16>, arena + 320}, {Type::float32, v1::ints<>, arena + 0}},
      {{Type::float32, v1::ints<2, 16>, arena + 64}});
  steps.call<v1::ops::Add, 14, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 16>, arena + 64}, {Type::float32, v1::ints<16>, weight_23}},
      {{Type::float32, v1::ints<2, 16>, arena + 192}});
  steps.call<v1::ops::Relu, 14, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 16>, arena + 192}},
      {{Type::float32, v1::ints<2, 16>, arena + 0}});
  steps.call<v1::ops::tyke_FusedMatMul, 1, Type::float32>(
      {},
      {{Type::float32, v1::ints<2, 16>, arena + 0}, {Type::float32, v1::ints<16, 4>, weight_24}, {Type::float32, v1::ints<4>, weight_25}},
      {{Type::float32, v1::ints<2, 4>, output_0}});
  return steps.status();
}

}  // namespace quantized
