const PHRASES = {
  vi: [
    [
      "Bên vay",
      "Ngân hàng",
      "Người bảo lãnh",
      "Khách hàng",
      "Phòng thẩm định",
      "Chi nhánh Đà Nẵng",
      "Hội đồng tín dụng",
    ],
    ["có trách nhiệm cung cấp", "được quyền kiểm tra", "phải lưu giữ", "đã xác nhận", "sẽ gửi lại", "đề nghị bổ sung"],
    [
      "hồ sơ chứng minh thu nhập",
      "giấy chứng nhận quyền sử dụng đất",
      "báo cáo tài chính đã kiểm toán",
      "lịch trả nợ gốc và lãi",
      "hợp đồng bảo hiểm tài sản",
      "biên bản định giá nhà xưởng",
      "phương án kinh doanh",
    ],
    ["trước ngày giải ngân", "theo quy định của pháp luật", "khi lãi suất thay đổi", "trong suốt thời hạn vay"],
  ],
  en: [
    ["The borrower", "Each guarantor", "The lending office", "An independent valuer", "The credit committee"],
    ["shall provide", "may inspect", "must retain", "has confirmed", "will return", "is asked to complete"],
    [
      "evidence of regular income",
      "the certificate of title",
      "audited financial statements",
      "a schedule of repayments",
      "the insurance policy for the property",
      "a valuation of the workshop",
      "the revised business plan",
    ],
    ["before funds are released", "as the law requires", "whenever the rate changes", "throughout the term"],
  ],
};

/** Returns a function that writes paragraphs of a loan contract: the same ones, in the same order, on every run. */
export function writer(language) {
  let state = 1;
  function below(limit) {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  }
  function sentence() {
    const words = PHRASES[language].map((choices) => choices[below(choices.length)]).join(" ");
    return below(4) === 0 ? `${words} (HS-${2020 + below(7)}-${1000 + below(9000)}).` : `${words}.`;
  }
  return () => Array.from({ length: 5 }, sentence).join(" ");
}
