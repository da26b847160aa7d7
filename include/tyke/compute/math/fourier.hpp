#pragma once

// The discrete Fourier transform of any length in O(n log n), computed in `Real`.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <utility>

#include "tyke/core/context.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A complex number whose product, unlike `std::complex`'s, has no branch for infinities.
template <class Real>
struct Phasor {
  Real real;
  Real imag;

  friend Phasor operator+(Phasor a, Phasor b) { return {a.real + b.real, a.imag + b.imag}; }
  friend Phasor operator-(Phasor a, Phasor b) { return {a.real - b.real, a.imag - b.imag}; }
  friend Phasor operator*(Phasor a, Real b) { return {a.real * b, a.imag * b}; }
  friend Phasor operator*(Phasor a, Phasor b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }
  Phasor conjugate() const { return {real, -imag}; }
  Phasor times_i() const { return {-imag, real}; }
};

/// exp(-2 pi i index / count) for index < count, exact at the quarter turns.
template <class Real>
[[gnu::noinline]] Phasor<Real> root_of_unity(std::size_t index, std::size_t count) {
  const std::size_t quarters = (8 * index + count) / (2 * count);
  const auto rest = static_cast<double>(static_cast<std::ptrdiff_t>(4 * index - quarters * count));
  const double angle = std::numbers::pi / 2 * rest / static_cast<double>(count);
  Phasor<Real> root{static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
  for (std::size_t turn = 0; turn < quarters; ++turn) root = root.times_i();
  return root.conjugate();
}

/// Stockham's self-sorting transform, for lengths with only small prime factors.
template <class Real>
class SmoothFourier {
 public:
  using Complex = Phasor<Real>;

  static constexpr std::size_t largest_radix = 31;

  static bool takes(std::size_t length) {
    for (std::size_t factor = 2; factor <= largest_radix; ++factor) {
      while (length % factor == 0) length /= factor;
    }
    return length == 1;
  }

  /// Fills `roots`, which has `length` elements.
  SmoothFourier(std::size_t length, Complex* roots) : length_(length), roots_(roots) {
    for (std::size_t i = 0; i < length; ++i) {
      roots[i] = 2 * i <= length ? root_of_unity<Real>(i, length) : roots[length - i].conjugate();
    }
  }

  /// Transforms `data`. The two buffers may change places.
  [[gnu::noinline]] void operator()(Complex*& data, Complex*& spare) const {
    for (std::size_t done = 1; done < length_; std::swap(data, spare)) {
      const std::size_t left = length_ / done;
      std::size_t radix = left % 4 == 0 ? 4 : 2;
      while (left % radix != 0) ++radix;
      const std::size_t gap = length_ / radix;
      for (std::size_t first = 0; first < gap; first += done) {
        const Butterflies butterflies{data + first, gap, spare + first * radix, done, first};
        if (radix == 4) {
          radix_four(butterflies);
        } else if (radix == 2) {
          radix_two(butterflies);
        } else {
          radix_odd(butterflies, radix);
        }
      }
      done *= radix;
    }
  }

 private:
  /// Neighbours that share twiddles: output r of butterfly i is `out[r * count + i]`, turned by root `r *
  /// turn`.
  struct Butterflies {
    const Complex* in;
    std::size_t gap;  ///< Between the inputs of one butterfly.
    Complex* out;
    std::size_t count;
    std::size_t turn;
  };

  void radix_two(const Butterflies& butterflies) const {
    const auto [in, gap, out, count, turn] = butterflies;
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = in[i] + in[gap + i];
      out[count + i] = (in[i] - in[gap + i]) * roots_[turn];
    }
  }

  void radix_four(const Butterflies& butterflies) const {
    const auto [in, gap, out, count, turn] = butterflies;
    for (std::size_t i = 0; i < count; ++i) {
      const Complex even_sum = in[i] + in[2 * gap + i];
      const Complex even_difference = in[i] - in[2 * gap + i];
      const Complex odd_sum = in[gap + i] + in[3 * gap + i];
      const Complex odd_difference = (in[gap + i] - in[3 * gap + i]).times_i();
      out[i] = even_sum + odd_sum;
      out[count + i] = (even_difference - odd_difference) * roots_[turn];
      out[2 * count + i] = (even_sum - odd_sum) * roots_[2 * turn];
      out[3 * count + i] = (even_difference + odd_difference) * roots_[3 * turn];
    }
  }

  /// Inputs k and radix - k meet conjugate roots, which quarters the products.
  void radix_odd(const Butterflies& butterflies, std::size_t radix) const {
    const auto [in, gap, out, count, turn] = butterflies;
    std::array<Complex, largest_radix / 2 + 1> sums;
    std::array<Complex, largest_radix / 2 + 1> differences;
    for (std::size_t i = 0; i < count; ++i) {
      Complex total = in[i];
      for (std::size_t k = 1; 2 * k < radix; ++k) {
        sums[k] = in[k * gap + i] + in[(radix - k) * gap + i];
        differences[k] = (in[k * gap + i] - in[(radix - k) * gap + i]).times_i();
        total = total + sums[k];
      }
      out[i] = total;
      for (std::size_t r = 1; 2 * r < radix; ++r) {
        Complex even = in[i];
        Complex odd{};
        for (std::size_t k = 1, root = 0; 2 * k < radix; ++k) {
          root += r * gap;
          if (root >= length_) root -= length_;
          even = even + sums[k] * roots_[root].real;
          odd = odd + differences[k] * roots_[root].imag;
        }
        out[r * count + i] = (even + odd) * roots_[r * turn];
        out[(radix - r) * count + i] = (even - odd) * roots_[(radix - r) * turn];
      }
    }
  }

  std::size_t length_;
  const Complex* roots_;
};

/// Bluestein's transform: any length, as a convolution with a chirp whose own length is a power of two.
template <class Real>
class ChirpFourier {
 public:
  using Complex = Phasor<Real>;

  /// `tables` takes `length + padded` elements. `data` and `spare` are overwritten.
  ChirpFourier(std::size_t length, std::size_t padded, const SmoothFourier<Real>& smooth, Complex* tables,
               Complex* data, Complex* spare)
      : length_(length), padded_(padded), smooth_(smooth), chirp_(tables), filter_(tables + length) {
    std::fill_n(data, padded, Complex{});
    for (std::size_t i = 0, square = 0; i < length; square = (square + 2 * i++ + 1) % (2 * length)) {
      chirp_[i] = root_of_unity<Real>(square, 2 * length);
      data[i] = data[(padded - i) % padded] = chirp_[i].conjugate() * (1 / static_cast<Real>(padded));
    }
    smooth(data, spare);
    std::copy_n(data, padded, filter_);
  }

  void operator()(Complex*& data, Complex*& spare) const {
    for (std::size_t i = 0; i < padded_; ++i) data[i] = i < length_ ? data[i] * chirp_[i] : Complex{};
    smooth_(data, spare);
    for (std::size_t i = 0; i < padded_; ++i) data[i] = (data[i] * filter_[i]).conjugate();
    smooth_(data, spare);
    for (std::size_t i = 0; i < length_; ++i) data[i] = data[i].conjugate() * chirp_[i];
  }

 private:
  std::size_t length_;
  std::size_t padded_;
  const SmoothFourier<Real>& smooth_;
  Complex* chirp_;
  Complex* filter_;
};

/// Transforms `count` signals of `length` >= 1 forwards. `load` fills in one that starts as zeros, and
/// `store` takes its spectrum; both are given its index and called from several threads.
template <class Real>
[[gnu::noinline]] Status fourier_transform(Context& context, std::size_t count, std::size_t length,
                                           FunctionRef<void(std::size_t, Phasor<Real>*)> load,
                                           FunctionRef<void(std::size_t, const Phasor<Real>*)> store) {
  const std::size_t padded = SmoothFourier<Real>::takes(length) ? length : std::bit_ceil(2 * length - 1);
  const std::size_t workers = count == 1 ? 1 : context.concurrency();
  TYKE_ASSIGN(Phasor<Real>* const tables,
              context.scratch<Phasor<Real>>(padded == length ? length : length + 2 * padded));
  TYKE_ASSIGN(Phasor<Real>* const buffers, context.scratch<Phasor<Real>>(2 * padded * workers));
  const SmoothFourier<Real> smooth(padded, tables);
  std::optional<ChirpFourier<Real>> chirp;
  if (padded != length) chirp.emplace(length, padded, smooth, tables + padded, buffers, buffers + padded);
  context.parallel_for(count, 16 * padded, [&](std::size_t begin, std::size_t end, std::size_t worker) {
    Phasor<Real>* data = buffers + 2 * padded * worker;
    Phasor<Real>* spare = data + padded;
    for (std::size_t signal = begin; signal < end; ++signal) {
      std::fill_n(data, length, Phasor<Real>{});
      load(signal, data);
      chirp ? (*chirp)(data, spare) : smooth(data, spare);
      store(signal, data);
    }
  });
  return {};
}

/// A sample of a tensor whose last axis has `parts` elements: 1 if it is real, 2 if complex.
template <class Real, class T>
Phasor<Real> load_phasor(const T* sample, std::size_t parts) {
  return {static_cast<Real>(sample[0]), parts == 2 ? static_cast<Real>(sample[1]) : Real{0}};
}

template <class Real, class T>
void store_phasor(Phasor<Real> value, T* sample, std::size_t parts) {
  sample[0] = static_cast<T>(value.real);
  if (parts == 2) sample[1] = static_cast<T>(value.imag);
}

}  // namespace tyke::detail::inline TYKE_ISA
