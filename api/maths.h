#pragma once

// Lets a program under construction read like its formula. ProgramBuilder::Op adds any other op.

#include "framework/program/builder.h"

namespace scull {

// Element by element, broadcasting as NumPy does.
SCULL_API Value operator+(const Value& x, const Value& y);
SCULL_API Value operator-(const Value& x, const Value& y);
SCULL_API Value operator*(const Value& x, const Value& y);
SCULL_API Value operator/(const Value& x, const Value& y);

SCULL_API Value operator+(const Value& x, double y);
SCULL_API Value operator*(const Value& x, double y);
inline Value operator-(const Value& x) { return x * -1; }
inline Value operator-(const Value& x, double y) { return x + -y; }
inline Value operator+(double x, const Value& y) { return y + x; }
inline Value operator-(double x, const Value& y) { return -y + x; }
inline Value operator*(double x, const Value& y) { return y * x; }

SCULL_API Value MatMul(const Value& x, const Value& y);
SCULL_API Value Relu(const Value& x);
SCULL_API Value Sigmoid(const Value& x);
SCULL_API Value Tanh(const Value& x);
SCULL_API Value Softmax(const Value& x, int axis = -1);
SCULL_API Value Reshape(const Value& x, const std::vector<int>& shape);

}  // namespace scull
