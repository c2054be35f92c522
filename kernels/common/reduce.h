#pragma once

#include "kernels/common/strided.h"
#include "kernels/common/teams.h"
#include "ops/math/reduce.h"

namespace scull {

// Splits a tensor into groups: those of its elements that fall on one element of the result.
struct ReduceWalk {
  explicit ReduceWalk(const ExecutionContext& context)
      : ReduceWalk(context.GetInputDim("X"), ReducedShape(context)) {}
  // `reduced` is `dims` with a 1 for each axis that a group runs along.
  ReduceWalk(const DDim& dims, const DDim& reduced)
      : groups(reduced, {dims.Strides()}),
        members(GroupShape(dims, reduced), {dims.Strides()}),
        group_size(members.dims.Product()) {}

  static DDim GroupShape(DDim dims, const DDim& reduced) {
    for (int axis = 0; axis < dims.size(); ++axis) {
      if (reduced[axis] != 1) dims[axis] = 1;
    }
    return dims;
  }

  // Calls `visit(element)` for the caller's share of a group.
  template <typename T, typename Team, typename Visitor>
  SCULL_DEVICE void ForEach(const T* elements, int64_t group, const Team& team,
                            Visitor&& visit) const {
    const T* first = elements + groups.At(group)[0];
    if constexpr (!std::is_same_v<Team, Solo>) {
      for (int64_t i = team.rank; i < group_size; i += team.size) visit(first[members.At(i)[0]]);
    } else {
      const int last = members.dims.size() - 1;
      const int64_t row = members.dims[last], step = members.strides[0][last];
      for (int64_t done = 0; done < group_size; done += row) {
        const T* start = first + members.At(done)[0];
        for (int64_t i = 0; i < row; ++i) visit(start[i * step]);
      }
    }
  }

  StridedSpace<1> groups, members;
  int64_t group_size;
};

// Sums of reals are kept in double, so that a long one loses nothing to its order.
template <typename T>
using Accumulator = std::conditional_t<std::is_floating_point_v<T>, double, T>;

// A reducer is a value that takes each member of a group in turn, and then gives its Result. If it
// can also Merge with one that took other members, a team may share the group.
struct AllTrue {
  SCULL_DEVICE void operator()(bool x) { all &= x; }
  SCULL_DEVICE bool Result(int64_t /*count*/) const { return all; }
  bool all = true;
};

struct MergeReducers {
  template <typename Reducer>
  SCULL_DEVICE Reducer operator()(Reducer a, const Reducer& b) const {
    a.Merge(b);
    return a;
  }
};

template <typename T, typename Reducer>
struct ReduceGroup {
  template <typename Team>
  SCULL_DEVICE void operator()(int64_t group, const Team& team) const {
    Reducer reducer = fresh;
    walk.ForEach(input, group, team, reducer);
    reducer = team.Reduce(reducer, MergeReducers());
    if (team.rank == 0) output[group] = static_cast<T>(reducer.Result(walk.group_size));
  }
  ReduceWalk walk;
  Reducer fresh;
  const T* input;
  T* output;
};

template <typename T, typename Reducer>
void Reduce(const PlaceContext& ctx, const DenseTensor& x, const ReduceWalk& walk,
            const Reducer& reducer, DenseTensor* out) {
  const ReduceGroup<T, Reducer> reduce{walk, reducer, x.data<T>(), ctx.Alloc<T>(out)};
  if constexpr (requires { &Reducer::Merge; }) {
    LaunchTeams(ctx, out->numel(), walk.group_size, reduce, 1);
  } else {
    ctx.Launch(out->numel(), WithSolo<ReduceGroup<T, Reducer>>{reduce},
               5 + static_cast<double>(walk.group_size));
  }
}

}  // namespace scull
